"""Files that are partial, reset or from several nodes give the right load, or say what is wrong."""

import json
import re

import pytest
from traffic_support import SCRAPES, SHOP, as_json, published, refusal, shop, write

FIRST, SECOND = ((SHOP / name).read_text() for name in SCRAPES)
QUEUES = json.loads((SHOP / "queues.json").read_text())


def scrapes(directory, *texts):
    return [write(directory / f"scrape-{number}.txt", text) for number, text in enumerate(texts)]


def without(pattern, text):
    return "".join(line for line in text.splitlines(keepends=True) if not re.search(pattern, line))


def run(directory, files):
    return as_json("run", shop(directory, files, duration="20s"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([SCRAPES[0]], "a rate needs two"),
        ([SCRAPES[0], SCRAPES[0]], "no counter rises"),
        (["consumers.json", "exchanges.json", "overview.json"], "/api/queues"),
        (["definitions.json"], "definitions file"),
        (["truth.csv"], "neither"),
        (["missing.json"], "cannot read"),
    ],
)
def test_files_without_rates_are_refused(tmp_path, files, cause):
    assert cause in refusal("run", shop(tmp_path, files))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"error": "not_authorized", "reason": "Login failed"}, "Login failed"),
        ([{"name": it["name"], "vhost": it["vhost"], "messages": 1} for it in QUEUES], "statistics"),
        ([it | {"vhost": "other"} for it in QUEUES], "does not have"),
        ([it | {"message_stats": {}, "messages_ready": 0} for it in QUEUES[:1]], "no publish"),
    ],
)
def test_a_useless_reply_is_refused(tmp_path, reply, cause):
    assert cause in refusal("run", shop(tmp_path, [write(tmp_path / "reply.json", reply)]))


def test_aggregated_scrapes_give_no_queue_but_can_time_detailed_ones(tmp_path):
    sums = scrapes(tmp_path, *(without(r'(queue|channel|exchange)="', text) for text in (FIRST, SECOND)))
    assert "/metrics/per-object" in refusal("run", shop(tmp_path, sums))
    result = run(tmp_path, ["detailed-2.prom", *sums, "detailed-1.prom"])
    assert published(result)["shop/orders.audit"] == pytest.approx(45, rel=0.01)


def test_a_restart_between_scrapes_is_noticed(tmp_path):
    restarted = re.sub(r"(?m)^(rabbitmq_\S*(_total\S*|uptime_seconds)) \S+$", r"\1 7", SECOND)
    files = scrapes(tmp_path, FIRST, restarted)
    assert "restarted" in refusal("run", shop(tmp_path, files))
    assert published(run(tmp_path, [*files, "queues.json"]))["shop/orders.audit"] == pytest.approx(45, rel=0.01)


def test_a_counter_that_was_reset_gives_way_to_a_reply_or_is_assumed(tmp_path):
    files = scrapes(tmp_path, FIRST, re.sub(r'(?m)^(\S*_total\S*queue="email.send"\S*) \S+$', r"\1 30", SECOND))
    result = run(tmp_path, files)
    assert result["rests_on"][0] == "rate of to-email.send"
    assert any("reset" in note for note in result["notes"])
    assert published(run(tmp_path, [*files, "queues-60s.json"]))["shop/email.send"] == pytest.approx(15.4, rel=0.02)


def test_the_scrapes_of_all_nodes_add_up(tmp_path):
    peer = 'erlang_vm_dist_node_state{peer="rabbit@shop-2"} 3\n'
    own = [without(r'_total\S*vhost="analytics"', text) + peer for text in (FIRST, SECOND)]
    other = [without(r'vhost="shop"|_ready|_consumers', text).replace("shop-1", "shop-2") for text in (FIRST, SECOND)]
    files = scrapes(tmp_path, *own, *other)
    assert run(tmp_path, files)["queues"] == run(tmp_path, SCRAPES)["queues"]
    assert "rabbit@shop-2" in refusal("run", shop(tmp_path, files[:2]))


def test_scrapes_with_only_the_counters_of_channels_give_the_same(tmp_path):
    newer = r"^rabbitmq_(exchange_|queue_exchange_|queue_get|queue_messages_(delivered|acked|redelivered))"
    result = run(tmp_path, scrapes(tmp_path, *(without(newer, text) for text in (FIRST, SECOND))))
    assert published(result) == pytest.approx(published(run(tmp_path, SCRAPES)), rel=0.02)


def test_pages_add_up_and_a_missing_one_is_said_first(tmp_path):
    pages = [
        write(tmp_path / f"page-{page}.json", {"items": QUEUES[6 * page - 6 : 6 * page], "page": page, "page_count": 2})
        for page in (1, 2)
    ]
    assert published(run(tmp_path, pages))["shop/orders.audit"] == pytest.approx(45, rel=0.01)
    result = run(tmp_path, pages[:1])
    assert "queues without rates" in result["rests_on"][-1]
    assert any("page 1 of 2" in note for note in result["notes"])


def test_a_busy_queue_that_the_export_lacks_is_said_first_until_it_is_added(tmp_path):
    files = [write(tmp_path / "more.json", [*QUEUES, QUEUES[0] | {"name": "newer", "vhost": "shop"}])]
    assert "'shop/newer'" in run(tmp_path, files)["rests_on"][-1]
    result = as_json("run", shop(tmp_path, files, queues=[{"name": "newer", "vhost": "shop"}], duration="5s"))
    assert result["consumers"]["newer"]["processed"] > 0


def test_files_saved_on_windows_give_the_same(tmp_path):
    names = [*SCRAPES, "queues.json"]
    for name in names:
        (tmp_path / name).write_text((SHOP / name).read_text(), encoding="utf-16", newline="\r\n")
    assert run(tmp_path, [tmp_path / name for name in names]) == run(tmp_path, names[::-1])
