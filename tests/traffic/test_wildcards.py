"""A wildcard in a path changes every item that it matches."""

import pytest
from traffic_support import SHOP, as_json, refusal, settings, shop, write

import brokersim

OWN = {
    "queues": [{"name": "a"}, {"name": "b"}],
    "publishers": [
        {"name": "web", "routing_key": "a", "count": 5, "classes": [{"name": "small"}, {"name": "large"}]},
        {"name": "app", "routing_key": "b", "count": 5},
    ],
    "consumers": [
        {"name": "orders.eu", "queue": "a"},
        {"name": "orders.us", "queue": "a"},
        {"name": "mail", "queue": "b"},
    ],
}


@pytest.fixture
def own(tmp_path):
    return write(tmp_path / "own.json", OWN)


@pytest.mark.parametrize(
    ("pattern", "prefetches"),
    [(".*", [7, 7, 7]), ('["orders.*"]', [7, 7, 0]), ('["*.us"]', [0, 7, 0]), (".*r*e*u", [7, 0, 0])],
)
def test_it_sets_the_items_that_match(own, pattern, prefetches):
    values = settings(own, f"consumers{pattern}.prefetch=7")
    assert [it for path, it in values.items() if path.endswith(".prefetch")] == prefetches


def test_a_second_wildcard_passes_over_items_without_the_list(own):
    values = settings(own, "publishers.*.classes.*.size=9")
    assert [it for path, it in values.items() if path.endswith("size") and "publishers" in path] == [
        "1KiB",
        9,
        9,
        "1KiB",
    ]


@pytest.mark.parametrize("path", ["consumers.x*.prefetch", "faults.*.at", "consumers.*.classes.*.time"])
def test_one_that_matches_nothing_is_an_error(own, path):
    assert "matches nothing" in refusal("run", own, "--set", f"{path}=1")


def test_imported_queues_keep_their_other_arguments(tmp_path):
    scenario = brokersim.Scenario(definitions=str(SHOP / "definitions.json"))
    changed = scenario.set('queues["payments.*"].arguments.x-max-length', 9).set(
        'queues["*.wait"].arguments.x-message-ttl', None
    )
    changed.validate()
    arguments = {it["name"]: it["arguments"] for it in changed.to_dict()["queues"]}
    assert set(arguments) == {"payments.charge", "payments.wait"}
    assert arguments["payments.wait"] == {
        "x-dead-letter-exchange": "payments.back",
        "x-queue-type": "classic",
        "x-max-length": 9,
    }


def test_it_reaches_imported_and_written_clients_alike(tmp_path):
    scenario = shop(
        tmp_path,
        consumers=[
            {"name": "extra", "vhost": "shop", "queue": "dead.letters"},
            {"name": "shop/email.send", "instances": 9},
        ],
    )
    values = settings(scenario, "consumers.*.prefetch=7", "consumers.analytics/*=null")
    assert [it for path, it in values.items() if path.endswith(".prefetch")] == [7] * 9


def test_a_sweep_varies_all_together_and_overwrites_no_other_axis(own):
    cells = as_json("sweep", own, "--vary", "publishers.*.count=1,3", "--seeds", 1, "--metric", "messages.produced")[
        "cells"
    ]
    assert [cell["metrics"]["messages.produced"]["mean"] for cell in cells] == [2, 6]
    assert "overwrite" in refusal(
        "sweep", own, "--vary", "publishers.web.count=1,2", "--vary", "publishers.*.count=1,3"
    )


def test_scale_adds_no_placeholder_to_a_written_load(own):
    assert "no `traffic`" in refusal("run", own, "--set", "traffic.scale=2")
