"""What all results have in common."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from brokersim import _core
from brokersim._json import JsonObject


class Document:
    """The JSON of a job, and the files that it read, which nothing saved from it may replace."""

    def __init__(self, text: str, inputs: Sequence[Path] = ()) -> None:
        self._text = text
        self._inputs = inputs

    def __setstate__(self, state: dict[str, Any]) -> None:
        _core.refuse_newer_format(json.loads(state["_text"])["format_version"], "the pickled result")
        self.__dict__.update(state)

    def to_dict(self) -> JsonObject:
        """What the command line prints with `--json`, parsed. Each call gives a fresh copy."""
        document: JsonObject = json.loads(self._text)
        return document

    def to_json(self) -> str:
        """What the command line prints with `--json`, byte for byte."""
        return self._text


class Reportable(Document):
    """A result that has an HTML page."""

    def _repr_html_(self) -> str | None:
        from brokersim._report import display

        return display(self.to_dict())

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page with the tables and plots."""
        from brokersim._report import render

        _core.write_file(path, render(self._report_data()), self._inputs)

    def _report_data(self) -> JsonObject:
        return self.to_dict()
