"""What a report says about a sweep, and about a comparison as a whole."""

import json
from collections.abc import Callable

from matplotlib.axes import Axes

from brokersim import _core
from brokersim._json import JsonObject
from brokersim._plots.comparison import TRADE_OFF_SIZE, figure_size, plot_comparison, plot_trade_off
from brokersim._plots.sweep import LINES_SIZE, heatmap_size, plot_heatmap, plot_lines
from brokersim._report.markup import Html, bullets, join, picture, section, table, tag

Plot = Callable[[JsonObject, str, None, Axes], Axes]


def overview(document: JsonObject, pictures: Html | None = None) -> Html:
    """Of a sweep or a comparison: the worst news, the recommendation, and what they rest on."""
    found = _core.findings_of(json.dumps(document))
    header, *rows = found["rows"]
    advice, *caveats = found["recommendation"]
    troubles = [join([first, bullets(rest)]) for first, *rest in found["troubles"]]
    parts = [
        _banner(found["news"][0].upper() + found["news"][1:], is_sound=found["is_sound"]),
        section("Recommendation", join([_banner(advice, is_sound=found["has_choice"]), bullets(caveats)])),
        pictures or Html(),
        section("Figures", join([table(header, rows), tag("p", found["legend"])])),
        section("What went wrong", bullets(troubles)),
        section("Assumed", bullets(found["assumed"])),
        section("Notes", bullets(found["notes"])),
    ]
    return join(parts)


def in_full(sweep: JsonObject) -> Html:
    cells = sweep["cells"]
    shown = [name for name in _core.findings_of(json.dumps(sweep))["rows"][0] if name in cells[0]["metrics"]]
    decisive = sweep.get("recommendation", {}).get("decided_by") or sweep["objective"]["metric"]
    # A sweep that varies nothing has one point to draw, and a metric that is 0 throughout has none.
    pictures = [
        _pictures(sweep, metric)
        for metric in dict.fromkeys([decisive, *shown])
        if sweep["vary"] and any(cell["metrics"][metric]["max"] for cell in cells)
    ]
    return join([overview(sweep, join(pictures[:1])), section("Other metrics", join(pictures[1:]))])


def of_comparison(comparison: JsonObject) -> Html:
    """What goes before the details of each run."""
    runs = picture("The runs compared", figure_size(comparison), lambda it: plot_comparison(comparison, it))
    if "over_seeds" not in comparison:
        return overview(comparison, runs)
    means = picture("Throughput against harm and latency", TRADE_OFF_SIZE, lambda it: plot_trade_off(comparison, it))
    return join([overview(comparison, means), tag("h2", "The first seed alone"), runs])


def _banner(sentence: str, *, is_sound: bool) -> Html:
    return tag("p", tag("strong", sentence), css="verdict" if is_sound else "verdict harmed")


def _pictures(sweep: JsonObject, metric: str) -> Html:
    def drawn(description: str, size: tuple[float, float], plot: Plot) -> Html:
        return picture(f"{metric}, {description}", size, lambda it: plot(sweep, metric, None, it.add_subplot()))

    lines = drawn("as lines", LINES_SIZE, plot_lines)
    return join([lines, drawn("as a heat map", heatmap_size(sweep), plot_heatmap)]) if len(sweep["vary"]) > 1 else lines
