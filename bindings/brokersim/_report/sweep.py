"""What a report says about a sweep, and about a comparison over several seeds."""

import json
from collections.abc import Callable

from matplotlib.axes import Axes

from brokersim import _core
from brokersim._json import JsonObject
from brokersim._plots.comparison import TRADE_OFF_SIZE, plot_trade_off
from brokersim._plots.sweep import LINES_SIZE, heatmap_size, plot_heatmap, plot_lines
from brokersim._report.markup import Html, bullets, join, picture, section, table, tag

Plot = Callable[[JsonObject, str, None, Axes], Axes]


def overview(sweep: JsonObject, pictures: Html | None = None) -> Html:
    text = _core.sweep_text(json.dumps(sweep))
    is_sound = sweep["best"] is not None and sweep["complete"]
    header, *rows = text["rows"]
    parts = [
        tag(
            "p",
            tag("strong", text["verdict"][0]),
            " ".join(text["verdict"][1:]),
            css="verdict" + " harmed" * (not is_sound),
        ),
        pictures or Html(),
        section(text["heading"], join([table(header, rows), *(tag("p", line) for line in text["legend"])])),
        section("What went wrong", bullets(text["troubles"])),
        section("Notes", bullets(sweep["notes"])),
    ]
    return join(parts)


def in_full(sweep: JsonObject) -> Html:
    shown = [name for name in _core.sweep_text(json.dumps(sweep))["rows"][0] if name in sweep["cells"][0]["metrics"]]
    first, *others = dict.fromkeys([sweep["objective"]["metric"], *shown])
    return join(
        [
            overview(sweep, _pictures(sweep, first)),
            section("Other metrics", join(_pictures(sweep, metric) for metric in others)),
        ]
    )


def over_seeds(comparison: JsonObject) -> Html:
    """What goes before the first seed's runs."""
    if "over_seeds" not in comparison:
        return Html()
    plot = picture("Throughput against loss and duplicates", TRADE_OFF_SIZE, lambda it: plot_trade_off(comparison, it))
    return join([overview(comparison["over_seeds"], plot), tag("h2", "The first seed alone")])


def _pictures(sweep: JsonObject, metric: str) -> Html:
    def drawn(description: str, size: tuple[float, float], plot: Plot) -> Html:
        return picture(f"{metric}, {description}", size, lambda it: plot(sweep, metric, None, it.add_subplot()))

    lines = drawn("as lines", LINES_SIZE, plot_lines)
    return join([lines, drawn("as a heat map", heatmap_size(sweep), plot_heatmap)]) if len(sweep["vary"]) > 1 else lines
