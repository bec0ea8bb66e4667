"""The files in shop/ were taken from RabbitMQ 4.2.5, and truth.csv and outage.csv from its clients."""

import csv
import pickle
import shutil

import pytest
from command import launch
from traffic_support import SCRAPES, SHOP, USUAL, as_json, published, refusal, settings, shop

import brokersim

DETAILED = ["detailed-1.prom", "detailed-2.prom"]
OTHERS = ["channels.json", "exchanges.json", "overview.json", "nodes.json"]
SUBSETS = {
    "usual": USUAL,
    "all": [*OTHERS, *DETAILED, "queues-60s.json", "queues-page1.json", *USUAL],
    "scrapes": SCRAPES,
    "scrapes, the later first": SCRAPES[::-1],
    "queues": ["queues.json"],
    "a page": ["queues-page1.json", "consumers.json", *OTHERS],
    "averages": ["queues-60s.json", "consumers.json"],
    "detailed scrapes and queues": [*DETAILED, "queues.json"],
    "one scrape and queues": [SCRAPES[1], "queues.json"],
}


def rows_of(name):
    with (SHOP / name).open() as file:
        return list(csv.DictReader(file))


def assert_true_rates(scenario):
    result = as_json("run", scenario)
    rates = published(as_json("run", scenario, "--set", "queues.*.backlog=0"))
    for row in rows_of("truth.csv"):
        if float(row["dead_lettered_in_per_s_measured"]) == 0 or row["queue"] == "payments.charge":
            rate = rates[f"{row['vhost']}/{row['queue']}"]
            assert rate == pytest.approx(float(row["published_per_s_measured"]), rel=0.05), row["queue"]
        calls = result["consumers"].get(row["queue"], {"handler_calls": 0})["handler_calls"]
        assert calls / 60 == pytest.approx(float(row["handled_per_s_measured"]), rel=0.05), row["queue"]
    assert result["messages"]["lost"] == 0
    assert [it["subject"] for it in result["verdict"]["objections"]] == ["clicks.enrich"]


@pytest.mark.parametrize("files", SUBSETS.values(), ids=SUBSETS)
def test_each_queue_gets_and_handles_what_was_measured(tmp_path, files):
    assert_true_rates(shop(tmp_path, files))


def test_detailed_scrapes_alone_need_their_interval(tmp_path):
    assert "traffic.interval" in refusal("run", shop(tmp_path, DETAILED))
    assert_true_rates(shop(tmp_path, DETAILED, {"interval": "30s"}))


@pytest.mark.parametrize("files", [USUAL, SCRAPES, ["queues.json", "consumers.json"]])
def test_the_consumers_are_those_of_the_live_broker(tmp_path, files):
    values = settings(shop(tmp_path, files))
    for row in rows_of("truth.csv"):
        own = {
            path.split("].")[1]: it for path, it in values.items() if path.startswith(f'consumers["{row["queue"]}"]')
        }
        assert own.get("instances", 0) == int(row["consumers"])
        if float(row["handled_per_s_measured"]) > 0:
            assert own["prefetch"] == int(row["prefetch"])
            assert own["ack"] == {"manual": "after_handler", "auto": "no_ack"}[row["ack_mode"]]
            failures = float(row["reject_share"]) + float(row["requeue_share"])
            assert own["handler.failure_rate"] == pytest.approx(failures, abs=0.015)
            if failures:
                assert own["handler.on_failure"] == ("reject" if float(row["reject_share"]) else "nack_requeue")
    assert float(values['consumers["clicks.enrich"].handler.time'].removesuffix("ms")) == pytest.approx(50.5, rel=0.01)


@pytest.mark.parametrize("row", rows_of("outage.csv"), ids=lambda row: row["queue"])
def test_an_outage_peaks_and_drains_as_measured(tmp_path, row):
    times = {it["queue"]: it["handler_ms_measured"] for it in rows_of("truth.csv")}
    stopped = [it["queue"] for it in rows_of("outage.csv")]
    scenario = shop(
        tmp_path,
        consumers=[{"name": name, "handler": {"time": f"{times[name]}ms"}} for name in stopped],
        faults=[{"kind": "consumer_crash", "target": stopped, "at": "10s", "for": "30s"}],
        duration="100s",
    )
    result = as_json("run", scenario)
    name = "shop/" + row["queue"]
    assert result["queues"][name]["max_depth"] == pytest.approx(float(row["peak_ready"]), rel=0.1)
    depth = result["plots"]["depth"]
    # The depth includes the unacknowledged messages, so none is ready once it fits the prefetch.
    window = next(
        int(it["consumers"]) * int(it["prefetch"]) for it in rows_of("truth.csv") if it["queue"] == row["queue"]
    )
    ends = (index * depth["interval_seconds"] for index, held in enumerate(depth["queues"][name], 1) if held <= window)
    drained = next(time for time in ends if time > 40)
    assert drained - 40 == pytest.approx(float(row["seconds_from_restart_to_zero_ready"]), rel=0.1)


def test_scale_multiplies_every_rate_and_no_handler_time(tmp_path):
    plain, doubled = (settings(shop(tmp_path), f"traffic.scale={scale}") for scale in (1, 2))
    changed = {path for path in plain if plain[path] != doubled[path]}
    rates = {path for path in plain if path.startswith("publishers") and path.endswith(".rate")}
    assert changed == rates | {"traffic.scale"}
    assert all(float(doubled[it][:-2]) == pytest.approx(2 * float(plain[it][:-2]), rel=1e-3) for it in rates)


def test_an_idle_consumer_and_a_full_dead_letter_queue_fail_nothing(tmp_path):
    result = as_json("run", shop(tmp_path), "--set", 'consumers["clicks.enrich"].instances=4')
    assert result["consumers"]["reports.monthly"]["processed"] == 0
    assert result["queues"]["shop/dead.letters"]["ready"] > 1500
    assert result["verdict"]["status"] == "pass"


@pytest.mark.parametrize(
    "line", ["run", "sweep --vary traffic.scale=0.2,0.3 --seeds 1", "compare --strategies async", "hunt --budget 5"]
)
def test_an_answer_first_says_what_it_assumes(tmp_path, line):
    command, *options = line.split()
    scenario = shop(tmp_path, duration="5s")
    first, second = launch(command, scenario, *options).stdout.splitlines()[:2]
    assert first.startswith("shop: on assumed values, ")
    assert second.startswith("Assumed, as no export tells: handler.time of 9 consumers")


def test_a_value_that_is_set_is_no_longer_assumed(tmp_path):
    scenario = shop(tmp_path, duration="1s", consumers=[{"name": "orders.fulfil", "handler": {"time": "40ms"}}])
    result = as_json("run", scenario)
    assert result["rests_on"] == ["handler.time of 8 consumers"]
    assert 'consumers["orders.audit"].handler.time' in result["assumed"]
    assert not {'consumers["orders.fulfil"].handler.time', 'consumers["clicks.enrich"].handler.time'} & {
        *result["assumed"]
    }
    assert "assumed values" not in launch("run", scenario, "--set", "consumers.*.handler.time=1ms").stdout


def test_imported_clients_are_changed_and_removed_like_queues(tmp_path):
    scenario = shop(
        tmp_path,
        consumers=[
            {"name": "shop/email.send", "handler": {"time": {"exponential": "60ms"}}},
            {"name": "orders.audit", "remove": True},
            {"name": "extra", "vhost": "shop", "queue": "dead.letters"},
        ],
        queues=[{"name": "catalog.cache", "vhost": "shop", "remove": True}],
    )
    values = settings(scenario, 'consumers["email.send"].prefetch=7', "publishers.to-catalog=null")
    assert values['consumers["email.send"].handler.time'] == {"exponential": "60ms"}
    assert (values['consumers["email.send"].prefetch'], values['consumers["email.send"].instances']) == (7, 2)
    assert values["consumers.extra.queue"] == "dead.letters"
    gone = ('consumers["orders.audit"]', 'consumers["catalog.cache"]', "publishers.to-catalog")
    assert not [path for path in values if path.startswith(gone)]
    assert (
        settings(scenario, "consumers.*.handler.failure_rate=null")['consumers["email.send"].handler.failure_rate'] == 0
    )


@pytest.mark.parametrize(
    ("role", "name", "meant"),
    [("consumers", "orders.fulfill", "orders.fulfil"), ("publishers", "to-catalogue", "to-catalog")],
)
def test_a_misspelt_client_is_refused(tmp_path, role, name, meant):
    assert f"'{meant}'" in refusal("run", shop(tmp_path, **{role: [{"name": name, "instances": 2}]}))


def test_a_changed_binding_changes_the_routes_and_not_the_load(tmp_path):
    binding = {"vhost": "shop", "source": "orders", "destination": "orders.fulfil", "routing_key": "order.#"}
    rates = published(as_json("run", shop(tmp_path, bindings=[binding])))
    assert rates["shop/orders.fulfil"] == pytest.approx(45, rel=0.01)


def test_init_writes_a_short_scenario_from_files_in_any_order(tmp_path):
    shutil.copytree(SHOP, tmp_path / "exports")
    files = [f"exports/{name}" for name in ("rabbitmq.conf", *USUAL, "definitions.json")]
    assert launch("init", *files, "--out", "mine.yaml", cwd=tmp_path).returncode == 0
    text = (tmp_path / "mine.yaml").read_text()
    assert len(text.splitlines()) <= 12
    assert 'broker: {config: "exports/rabbitmq.conf"}' in text
    assert_true_rates(tmp_path / "mine.yaml")


def test_a_pickle_needs_no_file_and_a_saved_scenario_finds_them(tmp_path):
    shutil.copytree(SHOP, tmp_path / "exports")
    scenario = brokersim.init(*(tmp_path / "exports" / name for name in ("definitions.json", *USUAL, "channels.json")))
    scenario = scenario.set("consumers.*.prefetch", 3).set("duration", "2s")
    scenario.save(tmp_path / "saved.yaml")
    expected = scenario.run().to_dict()
    assert as_json("run", tmp_path / "saved.yaml")["queues"] == expected["queues"]
    pickled = pickle.dumps(scenario)
    assert b"guest" not in pickled
    shutil.rmtree(tmp_path / "exports")
    assert pickle.loads(pickled).run().to_dict() == expected
