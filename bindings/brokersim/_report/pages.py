"""What a report says, and in which order."""

import json
from collections.abc import Callable

from matplotlib.axes import Axes

from brokersim import _core
from brokersim._json import JsonObject
from brokersim._plots import run as run_plots
from brokersim._plots.comparison import figure_size, plot_comparison
from brokersim._plots.style import RUN_SIZE
from brokersim._report import story, tables
from brokersim._report.markup import Html, bullets, folded, join, page, picture, section, tag
from brokersim._text import number


def render(document: JsonObject) -> str:
    body = (_comparison if "runs" in document else story.in_full if "steps" in document else _run)(document)
    return page(document["name"], body, tag("footer", f"Simulated by brokersim {_core.version}."))


def _run(result: JsonObject) -> Html:
    return join(
        [
            _verdict(result),
            _ledger(result),
            section("Causes", tables.causes(result)),
            section("Notes", bullets(result["notes"])),
            _run_picture("Throughput over time", run_plots.plot_throughput, result),
            _run_picture("Loss and duplicates over time", run_plots.plot_loss, result),
            _run_picture("Backlog over time", run_plots.plot_backlog, result),
            section("Faults", tables.faults(result)),
            section("Example messages", story.examples(result.get("stories", []))),
            _details(result),
        ]
    )


def _comparison(comparison: JsonObject) -> Html:
    runs = comparison["runs"]
    plot = picture("The runs compared", figure_size(comparison), lambda figure: plot_comparison(comparison, figure))
    details = (folded(run["label"], join([_ledger(run["result"]), _details(run["result"])])) for run in runs)
    return join(
        [
            *(_verdict(run["result"], run["label"]) for run in runs),
            plot,
            section("Runs", tables.headlines(runs)),
            section("Causes", tables.causes_by_run(runs)),
            section("Faults", tables.faults_by_run(runs)),
            section("Notes", bullets(_comparison_notes(comparison))),
            section("Each run in full, with what it assumed", join(details)),
        ]
    )


def _verdict(result: JsonObject, label: str = "") -> Html:
    messages = result["messages"]
    passed = result["expect"]["passed"]
    is_harmed = (
        passed is False
        or not messages["produced"]
        or result["outcome"] in ("stalled", "livelock")
        or any(messages[count] for count in ("lost", "failed", "stuck", "unmodelled"))
    )
    verdict = _core.verdict_of(json.dumps(result))
    sentence = join([tag("strong", f"{label}:"), verdict]) if label else tag("strong", verdict[0].upper() + verdict[1:])
    expectations = {None: "", True: " Expectations met.", False: " EXPECTATIONS FAILED."}[passed]
    return tag("p", sentence, expectations, css="verdict harmed" if is_harmed else "verdict")


def _ledger(result: JsonObject) -> Html:
    ending = f"Outcome: {result['outcome']} after {number(result['virtual_seconds'])} virtual s, seed {result['seed']}."
    return join(
        [
            section("Messages", join([tables.messages(result), tag("p", ending)])),
            section("Expectations", tables.expectations(result)),
            section("Pending at the end", tables.pending(result)),
        ]
    )


def _details(result: JsonObject) -> Html:
    return join(
        [
            section("Publishers", tables.publishers(result)),
            section("Consumers", tables.consumers(result)),
            section("Queues", tables.queues(result)),
            section("Not modelled", tables.not_modelled(result)),
            section("Assumed", tables.assumed(result)),
        ]
    )


def _run_picture(description: str, plot: Callable[[JsonObject, Axes], Axes], result: JsonObject) -> Html:
    return picture(description, RUN_SIZE, lambda figure: plot(result, figure.add_subplot()))


def _comparison_notes(comparison: JsonObject) -> list[str]:
    runs = comparison["runs"]
    notes = list(comparison["notes"])
    for run in runs:
        for note in run["result"]["notes"]:
            is_common = all(note in other["result"]["notes"] for other in runs)
            notes.append(note if is_common else f"{run['label']}: {note}")
    return list(dict.fromkeys(notes))
