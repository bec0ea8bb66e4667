"""What a comparison or a sweep ends in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from brokersim._json import JsonObject


@dataclass(frozen=True)
class Recommendation:
    """`text` says what to use and why, or why nothing qualifies. In that case `choice` and `values` are None."""

    choice: str | None
    values: dict[str, Any] | None
    text: str
    caveats: list[str]
    assumptions: list[str]

    def __str__(self) -> str:
        return "\n".join([self.text, *self.caveats])


def recommendation_in(document: JsonObject) -> Recommendation | None:
    """None for a result that was stored without one."""
    if (it := document.get("recommendation")) is None:
        return None
    return Recommendation(it["choice"], it["values"], it["text"], it["caveats"], it["assumptions"])
