"""What a report says about a limit."""

import json

from brokersim import _core
from brokersim._json import JsonObject
from brokersim._plots.limit import LIMIT_SIZE, plot_limit
from brokersim._report.markup import Html, bullets, folded, join, picture, section, table, tag


def in_brief(limit: JsonObject) -> Html:
    return join([_answer(limit), folded("The values that were tried, and other assumptions", _evidence(limit))])


def in_full(limit: JsonObject) -> Html:
    plot = picture("The values that were tried", LIMIT_SIZE, lambda it: plot_limit(limit, it.add_subplot()))
    return join([_answer(limit), plot, _evidence(limit)])


def _answer(limit: JsonObject) -> Html:
    text = json.dumps(limit)
    answer, *assumed = _core.headline_of_limit(text).split("\n")
    css = "verdict" if _core.is_sound_limit(text) else "verdict harmed"
    parts = [tag("p", tag("strong", answer), css=css), *(tag("p", line) for line in assumed)]
    if beyond := limit["beyond"]:
        remedy = beyond["prevented_by"] and f"Prevented by: {beyond['prevented_by']}"
        lines = [line for line in (beyond["text"], beyond["meaning"], remedy) if line]
        title = "What breaks first, at" if limit["status"] == "boundary" else "At"
        parts.append(section(f"{title} {beyond['label']}", bullets(lines)))
    return join([*parts, section("Take care", bullets(limit["caveats"]))])


def _evidence(limit: JsonObject) -> Html:
    header = ["Value", "Result", "Problem", "Seeds run", "Seeds passed", limit["figure"]]
    rows = [
        [
            it["label"],
            it["status"],
            it["problem"],
            len(it["runs"]),
            sum(run["passed"] for run in it["runs"]),
            it["figure"],
        ]
        for it in limit["tried"]
    ]
    return join(
        [
            section("Tried", table(header, rows, len(rows))),
            section("Assumed", bullets(limit["assumptions"])),
            section("Notes", bullets(limit["notes"])),
        ]
    )
