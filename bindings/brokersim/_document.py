"""What a result and a comparison have in common."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from brokersim import _core
from brokersim._json import JsonObject


class Document:
    def __init__(self, text: str, inputs: Sequence[Path]) -> None:
        self._text = text
        self._inputs = inputs

    def __repr__(self) -> str:
        return _core.summarize(self._text).rstrip("\n")

    def _repr_html_(self) -> str | None:
        from brokersim._report import display

        return display(self.to_dict())

    def to_dict(self) -> JsonObject:
        """What the command line prints with `--json`, parsed. Each call gives a fresh copy."""
        document: JsonObject = json.loads(self._text)
        return document

    def to_json(self) -> str:
        """What the command line prints with `--json`, byte for byte."""
        return self._text

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page with the tables and plots."""
        from brokersim._report import render

        _core.write_file(path, render(self._report_data()), self._inputs)

    def _report_data(self) -> JsonObject:
        return self.to_dict()
