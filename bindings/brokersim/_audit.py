"""The risks of a topology, and what stops a move to quorum queues or to a later version."""

import json
import os
from collections.abc import Iterable, Mapping

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject


class Audit(Document):
    """It prints as `brokersim audit` does. `passed` is false where that command exits with 1."""

    def __init__(self, text: str, summary: str, passed: bool) -> None:
        super().__init__(text)
        self._summary = summary
        self.passed = passed

    @property
    def findings(self) -> list[JsonObject]:
        """The findings, worst first. With `to`, they are those of the move."""
        findings: list[JsonObject] = self.to_dict()["findings"]
        return findings

    @property
    def migration(self) -> JsonObject | None:
        """The `blockers`, `changes`, `queues` and `checklist` of the move, if there is one."""
        migration: JsonObject | None = self.to_dict().get("migration")
        return migration

    def __repr__(self) -> str:
        return self._summary.rstrip("\n")


def _texts(given: str | float | Iterable[str | float]) -> list[str]:
    return [str(given)] if isinstance(given, str | int | float) else [str(each) for each in given]


def audit(
    path: str | os.PathLike[str],
    *,
    to: str | float | Iterable[str | float] = (),
    queues: str | Iterable[str] = (),
    broker_version: str = "",
    set: Mapping[str, object] | None = None,
) -> Audit:
    """Audits a definitions file or a scenario.

    `to` is "quorum", a version, or a list of both, and asks what stops that move. `queues` limits it to some names,
    in which `*` stands for any text. `set` maps paths to values, to try a remedy.
    """
    assignments = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in (set or {}).items()]
    return Audit(*_core.audit(path, str(broker_version), _texts(to), _texts(queues), assignments))
