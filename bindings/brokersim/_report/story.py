"""A message's story in a report."""

from brokersim._json import JsonObject
from brokersim._plots.sequence import figure_size, headline, plot_sequence
from brokersim._report.markup import Cell, Html, folded, join, picture, section, table, tag


def in_full(story: JsonObject) -> Html:
    return join(
        [
            _fate(story),
            _chart(story),
            section("Step by step", _steps(story)),
            section("For each queue", _queues(story)),
            section("Duplicates", _duplicates(story)),
        ]
    )


def in_brief(story: JsonObject) -> Html:
    queues = _queues(story) if len(story["queues"]) > 1 else Html()
    return join(
        [_fate(story), _steps(story), section("For each queue", queues), section("Duplicates", _duplicates(story))]
    )


def examples(stories: list[JsonObject]) -> Html:
    """The first is open."""
    return join(
        folded(headline(story), join([_fate(story), _chart(story), _steps(story)]), is_open=index == 0)
        for index, story in enumerate(stories)
    )


def _fate(story: JsonObject) -> Html:
    lines = {"Why": story["why"], "Trigger": story["trigger"], "Changed by": story["changed_by"]}
    if story["fate"] == "lost":
        lines["Confirmed to its publisher"] = "yes" if story["confirmed"] else "no"
    is_harmed = story["fate"] in ("lost", "failed", "unmodelled") or story["motion"] == "stuck"
    details = (tag("div", f"{label}: {text}.") for label, text in lines.items() if text)
    return tag("div", tag("strong", headline(story)), *details, css="verdict harmed" if is_harmed else "verdict")


def _chart(story: JsonObject) -> Html:
    description = f"Sequence chart of {story['message']}"
    return picture(description, figure_size(story), lambda figure: plot_sequence(story, figure.add_subplot()))


def _steps(story: JsonObject) -> Html:
    rows = [[f"{step['seconds']:.6f}", step["text"]] for step in story["steps"]]
    left_out = story["queues_left_out"]
    note = tag("p", f"Its steps in {left_out:,} more queues are left out.") if left_out else Html()
    return join([table(["Time (s)", "What happens"], rows, most_rows=len(rows)), note])


def _queues(story: JsonObject) -> Html:
    rows: list[list[Cell]] = [
        [it["queue"], it["fate"], it["cause"] or it["motion"] or "", it["why"], it["changed_by"] or ""]
        for it in sorted(story["queues"], key=lambda it: (it["fate"] != story["fate"], it["fate"] == "processed"))
    ]
    return table(["Queue", "Fate", "Detail", "Why", "Changed by"], rows)


def _duplicates(story: JsonObject) -> Html:
    rows = [[it[key] for key in ("count", "queue", "why", "changed_by")] for it in story["duplicates"]]
    return table(["Duplicates", "Queue", "Why", "Changed by"], rows)
