"""The plots of a run in a report. One that would have nothing to show is left out."""

from collections.abc import Callable

from matplotlib.axes import Axes

from brokersim._frames import latency_frame
from brokersim._json import JsonObject
from brokersim._plots import causes, faults, flow, latency, run, series, topology
from brokersim._plots.style import RUN_SIZE
from brokersim._report.markup import Html, join, picture

Plot = Callable[[JsonObject, Axes], Axes]


def outcome(result: JsonObject) -> Html:
    messages = result["messages"]
    parts = []
    if messages["processed"] < messages["produced"]:
        parts.append(_drawn("The flow of messages to their fates", flow.plot_flow, result, flow.figure_size(result)))
    if len(causes.bars_of(result)) > 1:
        parts.append(_drawn("Loss and duplicates by cause", causes.plot_causes, result, causes.figure_size(result)))
    if result["plots"]["topology"]["edges"]:
        parts.append(_drawn("The topology", topology.plot_topology, result, topology.figure_size(result)))
    return join(parts)


def depth_and_latency(result: JsonObject) -> Html:
    parts = []
    # One message that is being handled is no backlog.
    if (series.depths_of(result) > 1).any(axis=None):
        parts.append(_drawn("Queue depth over time", run.plot_backlog, result, run.backlog_size(result)))
    if not latency_frame(result).empty:
        parts.append(_drawn("Latency by percentile", latency.plot_latency, result, latency.figure_size(result)))
    return join(parts)


def course(result: JsonObject) -> Html:
    parts = []
    if any(result["timeline"]["sent"]):
        parts.append(_drawn("Throughput over time", run.plot_throughput, result))
    if causes.bars_of(result):
        parts.append(_drawn("Loss and duplicates over time", run.plot_loss, result))
    parts.append(depth_and_latency(result))
    if len({fault["kind"] for fault in result["faults"] if fault["fired"]}) > 1:
        parts.append(_drawn("Faults over time", faults.plot_faults, result, faults.figure_size(result)))
    return join(parts)


def _drawn(description: str, plot: Plot, result: JsonObject, size: tuple[float, float] = RUN_SIZE) -> Html:
    return picture(description, size, lambda figure: plot(result, figure.add_subplot()))
