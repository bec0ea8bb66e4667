"""Plots of one run over time."""

from itertools import cycle

from matplotlib.axes import Axes

from brokersim._digest import finished_as
from brokersim._frames import starting_depths
from brokersim._json import JsonObject
from brokersim._plots import series, style
from brokersim._plots.faults import listed_steps, mark_alarms, mark_events
from brokersim._plots.time_axis import run_axes

# Wide lines go under narrow ones, because in a healthy run they coincide.
RATES = (("sent", style.SKY, 4.0, "-"), ("processed", style.GREEN, 1.6, "-"), ("confirmed", style.BLACK, 1.2, ":"))
HARMS = (("lost", style.RED, 2.5, "-"), ("failed", style.BLACK, 1.5, "--"), ("duplicates", style.BLUE, 1.5, "-."))


def plot_throughput(result: JsonObject, ax: Axes | None) -> Axes:
    ax = run_axes(ax, "Throughput", "Messages per second", result)
    timeline = series.timeline_of(result)
    entries: list[style.LegendEntry] = []
    highest = 0.0
    for column, color, width, dashes in RATES:
        if column == "confirmed" and not timeline[column].any():
            continue
        edges, rates = series.rate(timeline, column)
        label = finished_as(result) if column == "processed" else column
        steps = ax.stairs(rates, edges, baseline=None, label=label, color=color, lw=width, ls=dashes, zorder=2)
        entries.append((steps, label))
        highest = max(highest, rates.max())
    if not timeline["sent"].any():
        style.announce(ax, "No message was sent")
    return style.finish(ax, entries + mark_events(ax, result), highest)


def plot_loss(result: JsonObject, ax: Axes | None) -> Axes:
    ax = run_axes(ax, "Loss and duplicates", "Messages, running total", result)
    timeline = series.timeline_of(result)
    messages = result["messages"]
    entries: list[style.LegendEntry] = []
    highest = 0.0
    for column, color, width, dashes in HARMS:
        if column == "lost" or messages[column]:
            times, totals = series.running_total(timeline, column)
            (line,) = ax.plot(times, totals, color=color, linewidth=width, linestyle=dashes, label=column)
            entries.append((line, f"{column}: {messages[column]:,}"))
            highest = max(highest, totals[-1])
    if not messages["lost"] and not messages["failed"]:
        # A running total of duplicates leaves the lower right free.
        style.announce(ax, no_loss(result), in_corner=messages["duplicates"] > 0)
    return style.finish(ax, entries + mark_events(ax, result), highest)


def backlog_size(result: JsonObject) -> tuple[float, float]:
    return style.size_with_legend(len(result["plots"]["depth"]["queues"]) + len(listed_steps(result)))


def plot_backlog(result: JsonObject, ax: Axes | None) -> Axes:
    queues = series.depths_of(result)
    left_out = result["plots"]["depth"]["queues_left_out"]
    if left_out:
        # In a crowd, lines that lie on the axis only lengthen the legend.
        flat = queues.columns[queues.max() < queues.max().max() / 50]
        queues, left_out = queues.drop(columns=flat), left_out + len(flat)
    shown = len(queues.columns)
    title = (
        f"Queue depth: the deepest {shown} of {shown + left_out:,} queues with a backlog" if left_out else "Queue depth"
    )
    ax = run_axes(style.axes(ax, backlog_size(result), ""), title, "Messages, ready or unacked", result)
    times, depths = series.level(series.timeline_of(result), "queued", sum(starting_depths(result).values()))
    highest = float(max([0, *queues.max()]))
    entries: list[style.LegendEntry] = []
    # The sum of many queues would press each of them flat.
    if depths.max() <= 8 * highest or not highest:
        (line,) = ax.plot(times, depths, color="#c4c4c4", linewidth=4, label="queued")
        entries.append((line, "all queues"))
        highest = max(highest, depths.max())
    for name, color, dashes in zip(queues, style.SERIES, cycle(style.DASHES)):
        (line,) = ax.plot(queues.index, queues[name], color=color, linestyle=dashes, linewidth=1.4)
        entries.append((line, style.literal(str(name), 48)))
    if not highest:
        style.announce(ax, "No backlog built up")
    entries += mark_alarms(ax, result["alarms"])
    return style.finish(ax, entries + mark_events(ax, result, lists_steps=True), highest)


def no_loss(result: JsonObject) -> str:
    """With whatever keeps that from meaning that all is well."""
    messages = result["messages"]
    if not messages["produced"]:
        return "No message was produced"
    lines = [f"No loss among {messages['produced']:,} messages"]
    lines += [f"{messages[state]:,} {state}" for state in ("pending", "stuck", "unmodelled") if messages[state]]
    if result["outcome"] in ("stalled", "livelock"):
        lines.append(f"Outcome: {result['outcome']}")
    if not any(fault["fired"] for fault in result["faults"]):
        lines.append("No fault struck, so safety under faults was not tested")
    return "\n".join(lines)
