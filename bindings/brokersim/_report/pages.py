"""What a report says, and in which order."""

import json
from collections.abc import Callable

from brokersim import _core
from brokersim._json import JsonObject
from brokersim._plots.comparison import figure_size, plot_comparison
from brokersim._report import pictures, story, sweep, tables
from brokersim._report.markup import Html, bullets, folded, for_notebook, join, page, picture, section, tag
from brokersim._text import number


def render(document: JsonObject) -> str:
    kinds: dict[str, Callable[[JsonObject], Html]] = {
        "runs": _comparison,
        "steps": story.in_full,
        "cells": sweep.in_full,
    }
    body = next((show for key, show in kinds.items() if key in document), _run)(document)
    return page(
        document["name"], sweep.over_seeds(document), body, tag("footer", f"Simulated by brokersim {_core.version}.")
    )


def display(document: JsonObject) -> str | None:
    """What Jupyter shows. Nothing for a kind of document that has only its text."""
    if "cells" in document or "over_seeds" in document:
        return for_notebook(sweep.overview(document.get("over_seeds", document)))
    if "steps" in document:
        return for_notebook(story.in_brief(document))
    if "runs" in document:
        runs = document["runs"]
        verdicts = (_verdict(run["result"], run["label"]) for run in runs)
        rest = folded("Causes, faults and notes", _findings(document))
        return for_notebook(*verdicts, tables.headlines(runs), rest)
    if "timeline" not in document:
        return None
    return for_notebook(
        _verdict(document),
        _ledger(document),
        section("Causes", tables.causes(document)),
        section("Notes", bullets(document["notes"])),
        folded("Faults, clients, queues and assumptions", join([_faults(document), _details(document)])),
    )


def _run(result: JsonObject) -> Html:
    return join(
        [
            _verdict(result),
            _ledger(result),
            section("Causes", tables.causes(result)),
            section("Notes", bullets(result["notes"])),
            pictures.outcome(result),
            pictures.course(result),
            _faults(result),
            section("Example messages", story.examples(result.get("stories", []))),
            _details(result),
        ]
    )


def _faults(result: JsonObject) -> Html:
    return section("Faults", tables.faults(result))


def _comparison(comparison: JsonObject) -> Html:
    runs = comparison["runs"]
    plot = picture("The runs compared", figure_size(comparison), lambda figure: plot_comparison(comparison, figure))
    details = (folded(run["label"], _compared_run(run["result"])) for run in runs)
    return join(
        [
            *(_verdict(run["result"], run["label"]) for run in runs),
            plot,
            section("Runs", tables.headlines(runs)),
            _findings(comparison),
            section("Each run in full, with what it assumed", join(details)),
        ]
    )


def _compared_run(result: JsonObject) -> Html:
    return join([_ledger(result), pictures.outcome(result), pictures.depth_and_latency(result), _details(result)])


def _findings(comparison: JsonObject) -> Html:
    runs = comparison["runs"]
    return join(
        [
            section("No way on", tables.stoppages_by_run(runs)),
            section("Causes", tables.causes_by_run(runs)),
            section("Faults", tables.faults_by_run(runs)),
            section("Notes", bullets(_comparison_notes(comparison))),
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
    verdict = _core.verdict_of(json.dumps({"messages": messages, "outcome": result["outcome"]}))
    sentence = join([tag("strong", f"{label}:"), verdict]) if label else tag("strong", verdict[0].upper() + verdict[1:])
    success = _core.success_of(json.dumps({"faults": result["faults"]}))
    expectations = {None: "", True: f" {success}", False: " EXPECTATIONS FAILED."}[passed]
    return tag("p", sentence, expectations, css="verdict harmed" if is_harmed else "verdict")


def _ledger(result: JsonObject) -> Html:
    ending = f"Outcome: {result['outcome']} after {number(result['virtual_seconds'])} virtual s, seed {result['seed']}."
    if (oldest := result["oldest_unfinished"])["message"]:
        ending += f" The oldest unfinished message is {oldest['message']}, after {number(oldest['age_seconds'])} s."
    return join(
        [
            section("Messages", join([tables.messages(result), tag("p", ending)])),
            section("Expectations", tables.expectations(result)),
            section("No way on", tables.stoppages(result)),
            section("Pending at the end", tables.pending(result)),
        ]
    )


def _details(result: JsonObject) -> Html:
    return join(
        [
            section("Publishers", tables.publishers(result)),
            section("Consumers", tables.consumers(result)),
            section("Queues", tables.queues(result)),
            section("Duplicates", tables.duplicates(result)),
            section("Retries", tables.retries(result)),
            section("Downstreams", tables.downstreams(result)),
            section("Memory and disk alarms", tables.alarms(result)),
            section("Not modelled", tables.not_modelled(result)),
            section("Assumed", tables.assumed(result)),
        ]
    )


def _comparison_notes(comparison: JsonObject) -> list[str]:
    runs = comparison["runs"]
    notes = list(comparison["notes"])
    for run in runs:
        for note in run["result"]["notes"]:
            is_common = all(note in other["result"]["notes"] for other in runs)
            notes.append(note if is_common else f"{run['label']}: {note}")
    return list(dict.fromkeys(notes))
