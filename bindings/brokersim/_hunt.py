"""What a search for harmful faults found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject

if TYPE_CHECKING:
    from brokersim._scenario import Scenario


@dataclass(frozen=True)
class Finding:
    """One distinct cause of a breach, and the smallest scenario that was found for it."""

    kind: str
    cause: str
    messages: int
    faults: list[JsonObject]
    prevented_by: str
    scenario: Scenario
    paths: list[JsonObject] = field(default_factory=list)
    patch: list[JsonObject] = field(default_factory=list)


class Hunt(Document):
    """It prints as the summary of `brokersim hunt`. `findings` has the gravest first."""

    def __init__(self, text: str, scenarios: Sequence[Scenario]) -> None:
        super().__init__(text)
        self.findings = [
            Finding(
                each["kind"],
                each["cause"],
                each["messages"],
                each["faults"],
                each["prevented_by"],
                scenario,
                each.get("paths", []),
                each.get("patch", []),
            )
            for each, scenario in zip(self.to_dict()["findings"], scenarios, strict=True)
        ]

    def __repr__(self) -> str:
        return _core.summarize_hunt(self._text).rstrip("\n")

    @property
    def complete(self) -> bool:
        """False if it was interrupted."""
        return bool(self.to_dict()["complete"])

    @property
    def passed(self) -> bool:
        """Whether it found nothing, and left nothing undecided or untested."""
        hunt = self.to_dict()
        if "verdict" in hunt:
            return bool(hunt["verdict"]["status"] == "pass")
        return self.complete and not self.findings and not hunt["tried"]["undecided"]
