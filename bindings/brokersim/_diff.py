"""What a change to a definitions file or a scenario makes worse."""

import json
import os
from collections.abc import Iterable

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject


class Diff(Document):
    """It prints as `brokersim diff` does."""

    def __repr__(self) -> str:
        return _core.summarize_diff(self._text).rstrip("\n")

    @property
    def regressions(self) -> list[JsonObject]:
        """What got worse, without what was accepted."""
        regressions: list[JsonObject] = self.to_dict()["regressions"]
        return regressions

    @property
    def passed(self) -> bool:
        """False where the command exits with 1."""
        return not self.regressions

    def to_markdown(self) -> str:
        """A comment for a pull request."""
        return _core.markdown_of_diff(self._text)

    def to_sarif(self) -> str:
        """The regressions as SARIF 2.1.0."""
        return _core.sarif_of_diff(self._text)


def diff(
    before: str | os.PathLike[str],
    after: str | os.PathLike[str],
    *,
    accept: str | Iterable[str] = (),
    prove: str | os.PathLike[str] | None = None,
    broker_version: str = "",
    budget: int | None = None,
    jobs: int | None = None,
) -> Diff:
    """Compares two definitions files, or two scenarios.

    `accept` has the ids of regressions to accept. `prove` is a directory for the scenarios that show each regression.
    `budget` is the number of schedules of faults that the hunt of each scenario tries.
    """
    accepted = {accept} if isinstance(accept, str) else set(accept)
    options = json.dumps({key: value for key, value in {"budget": budget, "jobs": jobs}.items() if value is not None})
    return Diff(_core.diff(before, after, str(broker_version), accepted, prove, options, None))
