"""What a report says, and in which order."""

from collections.abc import Callable

from brokersim import _core
from brokersim._digest import digest_of
from brokersim._json import JsonObject
from brokersim._report import limit, pictures, story, sweep, tables
from brokersim._report.markup import Html, bullets, folded, for_notebook, join, page, section, tag
from brokersim._text import number


def render(document: JsonObject) -> str:
    kinds: dict[str, Callable[[JsonObject], Html]] = {
        "runs": _comparison,
        "steps": story.in_full,
        "cells": sweep.in_full,
        "seeks": limit.in_full,
    }
    body = next((show for key, show in kinds.items() if key in document), _run)(document)
    return page(document["name"], body, tag("footer", f"Simulated by brokersim {_core.version}."))


def display(document: JsonObject) -> str | None:
    """What Jupyter shows. Nothing for a kind of document that has only its text."""
    if "cells" in document or "over_seeds" in document:
        return for_notebook(sweep.overview(document))
    if "seeks" in document:
        return for_notebook(limit.in_brief(document))
    if "steps" in document:
        return for_notebook(story.in_brief(document))
    if "runs" in document:
        return for_notebook(sweep.overview(document), folded("Causes and faults", _findings(document)))
    if "timeline" not in document:
        return None
    digest = digest_of(document)
    rest = folded("Faults, clients, queues and assumptions", join([_faults(digest), _details(document, digest)]))
    return for_notebook(_news(digest), _ledger(document, digest), _notes(digest), rest)


def _run(result: JsonObject) -> Html:
    digest = digest_of(result)
    return join(
        [
            _news(digest),
            _ledger(result, digest),
            _faults(digest),
            _notes(digest),
            pictures.course(result),
            pictures.outcome(result),
            section("Example messages", story.examples(result.get("stories", []))),
            _details(result, digest),
        ]
    )


def _faults(digest: JsonObject) -> Html:
    changes = bullets(digest["changes"], 2 * tables.WORST_ROWS)
    return join([section("Changes", changes), section("Faults", tables.faults(digest["faults"]))])


def _notes(digest: JsonObject) -> Html:
    return section("Notes", _folds(digest["notes"]))


def _folds(folds: list[JsonObject]) -> Html:
    """A line that stands for many opens to show them."""
    lines = [
        folded(fold["line"], bullets(rest, len(rest))) if (rest := fold["members"][1:]) else fold["line"]
        for fold in folds
    ]
    return bullets(lines, tables.WORST_ROWS)


def _comparison(comparison: JsonObject) -> Html:
    details = (folded(run["label"], _compared_run(run["result"])) for run in comparison["runs"])
    return join([sweep.of_comparison(comparison), _findings(comparison), section("Each run in full", join(details))])


def _compared_run(result: JsonObject) -> Html:
    digest = digest_of(result)
    plots = join([pictures.outcome(result), pictures.depth_and_latency(result)])
    return join([_news(digest), _ledger(result, digest), _notes(digest), plots, _details(result, digest)])


def _findings(comparison: JsonObject) -> Html:
    runs = comparison["runs"]
    return join(
        [
            section("Why it cannot go on", tables.stoppages_by_run(runs)),
            section("Causes", tables.causes_by_run(runs)),
            section("Faults", tables.faults_by_run(runs)),
        ]
    )


def _news(digest: JsonObject) -> Html:
    alike = digest["like_the_headline"]
    more = folded(f"The {len(alike):,} more like it", bullets(alike, len(alike))) if alike else Html()
    css = "verdict harmed" if digest["is_bad_news"] else "verdict"
    return join(
        [tag("p", tag("strong", digest["headline"]), digest["expectations"], css=css), more, _folds(digest["problems"])]
    )


def _ledger(result: JsonObject, digest: JsonObject) -> Html:
    ending = f"Outcome: {result['outcome']} after {number(result['virtual_seconds'])} virtual s, seed {result['seed']}."
    if (oldest := result["oldest_unfinished"])["message"]:
        ending += f" The oldest unfinished message is {oldest['message']}, after {number(oldest['age_seconds'])} s."
    return join(
        [
            section("Messages", join([tables.messages(result), tag("p", ending)])),
            section("Why it cannot go on", tables.stoppages(result)),
            section("Causes", tables.causes(result)),
            section("Memory and disk", tag("p", digest["resources"]) if digest["resources"] else Html()),
            section("Memory and disk alarms", tag("p", f"{digest['alarms']}.") if digest["alarms"] else Html()),
            section("Pending at the end", tables.pending(digest["places"])),
        ]
    )


def _details(result: JsonObject, digest: JsonObject) -> Html:
    return join(
        [
            section("Expectations", tables.expectations(result)),
            section("Publishers", tables.publishers(result, digest["publishers"])),
            section("Consumers", tables.consumers(result, digest["consumers"])),
            section("Programs", tables.programs(result)),
            section("Queues", tables.queues(result, digest["queues"])),
            section("Duplicates", tables.duplicates(result)),
            section("Retries", tables.retries(result)),
            section("Downstreams", tables.downstreams(result)),
            section("Not modelled", tables.not_modelled(result)),
            section("Assumed", tables.assumed(result, digest["assumed"])),
        ]
    )
