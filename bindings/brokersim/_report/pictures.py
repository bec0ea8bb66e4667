"""The plots of a run in a report."""

from collections.abc import Callable

from matplotlib.axes import Axes

from brokersim._json import JsonObject
from brokersim._plots import causes, faults, flow, latency, run, topology
from brokersim._plots.style import RUN_SIZE
from brokersim._report.markup import Html, join, picture

Plot = Callable[[JsonObject, Axes], Axes]


def outcome(result: JsonObject) -> Html:
    parts = [_drawn("The flow of messages to their fates", flow.plot_flow, result, flow.figure_size(result))]
    if result["causes"] or result["messages"]["duplicates"]:
        parts.append(_drawn("Loss and duplicates by cause", causes.plot_causes, result, causes.figure_size(result)))
    return join([*parts, _drawn("The topology", topology.plot_topology, result, topology.figure_size(result))])


def depth_and_latency(result: JsonObject) -> Html:
    depth = _drawn("Queue depth over time", run.plot_backlog, result)
    return join([depth, _drawn("Latency by percentile", latency.plot_latency, result)])


def course(result: JsonObject) -> Html:
    parts = [
        _drawn("Throughput over time", run.plot_throughput, result),
        _drawn("Loss and duplicates over time", run.plot_loss, result),
        depth_and_latency(result),
    ]
    if len({fault["kind"] for fault in result["faults"] if fault["fired"]}) > 1:
        parts.append(_drawn("Faults over time", faults.plot_faults, result, faults.figure_size(result)))
    return join(parts)


def _drawn(description: str, plot: Plot, result: JsonObject, size: tuple[float, float] = RUN_SIZE) -> Html:
    return picture(description, size, lambda figure: plot(result, figure.add_subplot()))
