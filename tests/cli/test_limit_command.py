import json
import signal
import subprocess
import time

import pytest
from command import launch
from matplotlib.figure import Figure

import brokersim

SCENARIO = """\
name: shop
duration: 10s
queues: [{name: q}]
publishers: [{name: p, routing_key: q, rate: 90/s}]
consumers: [{name: c, queue: q, instances: 8, prefetch: 10, handler: {time: 50ms}}]
"""
INSTANCES, RATE, OUTAGE = "consumers.c.instances", "publishers.p.rate", "faults[0].for"
CRASH = "faults=[{kind: consumer_crash, at: 1s, for: 2s}]"
SHORT_QUEUE = "queues.q.arguments.x-max-length=1800"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.yaml").write_text(SCENARIO)
    return tmp_path / "shop.yaml"


@pytest.fixture
def limit(shop):
    def ask(direction, path, *settings, options=(), status=0):
        changes = [word for setting in settings for word in ("--set", setting)]
        done = launch("limit", shop, direction, path, "--json", "--seeds", 3, *changes, *options)
        assert (done.returncode, done.stderr) == (status, "")
        return json.loads(done.stdout)

    return ask


def test_the_fewest_consumers_pass_a_sweep_and_one_less_fails_it(limit, shop):
    found = limit("--min", INSTANCES)
    assert (found["value"], found["beyond"]["value"], found["beyond"]["kind"]) == (5, 4, "overload")
    cells = json.loads(launch("sweep", shop, "--vary", f"{INSTANCES}=4,5", "--seeds", 2, "--json").stdout)["cells"]
    assert [cell["status"] for cell in cells] == ["fail", "pass"]


def test_the_search_may_start_from_a_value_that_fails(limit):
    found = limit("--min", INSTANCES, f"{INSTANCES}=1")
    assert (found["value"], found["text"].endswith("the scenario has 1, which fails")) == (5, True)


def test_a_random_load_is_never_allowed_its_whole_capacity_however_short_the_run(limit):
    found = limit(
        "--max", RATE, f"{RATE}={{poisson: 90/s}}", "consumers.c.handler.time={exponential: 50ms}", "duration=2s"
    )
    assert 0.94 * 8 / 0.05 <= found["value"] <= 0.975 * 8 / 0.05
    assert any("stays poisson" in note for note in found["notes"])


def test_a_load_that_ends_and_drains_later_is_still_too_much(limit):
    assert limit("--max", RATE, "publishers.p.count=500", "duration=1h")["value"] == pytest.approx(160, rel=0.01)


def test_a_prefetch_of_one_counts_the_round_trip(limit):
    found = limit("--max", RATE, "consumers.c.prefetch=1", "network.rtt=30ms")
    assert found["value"] == pytest.approx(8 / 0.08, rel=0.02)


@pytest.mark.parametrize(
    ("settings", "capacity"),
    [
        ((), 8 / 0.05),
        (("consumers.c.prefetch=1", "network.rtt=50ms"), 8 / 0.1),
        (("consumers.c.prefetch=2", "network.rtt=150ms", "queues.q.arguments.x-queue-type=quorum"), 16 / 0.2),
        (("queues.q.arguments.x-single-active-consumer=true", "consumers.c.concurrency=2"), 1 / 0.05),
        (("faults=[{kind: consumer_crash, instance: 1, at: 1s, for: forever}]",), 7 / 0.05),
        (("consumers.c.prefetch=4", "consumers.c.batch={size: 4, timeout: 1h}"), 8 / 0.05),
    ],
)
def test_the_load_is_a_share_of_the_true_capacity(limit, settings, capacity):
    found = limit("--max", RATE, f"{RATE}=10/s", *settings)
    assert found["value"] == pytest.approx(capacity, rel=0.03)
    for tried in found["tried"]:
        assert tried["utilisation"] == pytest.approx(tried["value"] / capacity, rel=0.04)


def test_a_prefetch_that_is_always_in_use_is_not_yet_the_capacity(limit):
    queue = "queues.q.arguments.x-queue-type=quorum"
    consumer = "consumers=[{name: c, queue: q, prefetch: 1, handler: {time: 1ms}}]"
    even, random = (limit("--max", RATE, queue, consumer, f"{RATE}={rate}") for rate in ("90/s", "{poisson: 90/s}"))
    assert 0.94 * even["value"] <= random["value"] <= 0.975 * even["value"]


def test_a_time_is_in_seconds(limit):
    found = limit("--max", "consumers.c.handler.time")
    assert (found["value"], found["label"][-2:]) == (pytest.approx(8 / 90, rel=0.01), "ms")


@pytest.mark.parametrize("bound", [SHORT_QUEUE, "expect={queues.q.max_depth: {max: 1800}}"])
def test_the_longest_outage_may_be_longer_than_the_run_as_written(limit, bound):
    found = limit("--max", OUTAGE, CRASH, bound)
    assert found["value"] == pytest.approx(1800 / 90, rel=0.02)
    assert found["beyond"]["kind"] == ("lost" if bound == SHORT_QUEUE else "expectation")


def test_a_drain_time_is_measured_under_load(limit):
    found = limit("--max", OUTAGE, CRASH, "expect={'faults[0].drain_seconds': {max: 30}}")
    assert found["value"] == pytest.approx(30 * (160 - 90) / 90, rel=0.03)


def test_a_consumer_that_is_gone_for_good_needs_a_spare(limit):
    assert limit("--min", INSTANCES, "faults=[{kind: consumer_crash, instance: 1, at: 8s, for: forever}]")["value"] == 6


def test_an_outage_that_outlasts_a_deadline_is_no_bound(limit):
    found = limit("--max", OUTAGE, CRASH, "expect={processed: {min: 1}}", status=1)
    assert (found["status"], found["value"], found["passing"] < 9) == ("undecided", None, True)


def test_a_fault_that_never_fires_is_no_bound(limit):
    found = limit("--max", "faults[0].at", CRASH, status=1)
    assert (found["status"], found["value"]) == ("undecided", None)


def test_a_key_without_effect_has_no_limit(limit):
    found = limit("--max", "broker.boot_time")
    assert (found["status"], found["value"]) == ("everything_passes", None)
    assert "has no effect" in found["caveats"][0]


def test_one_consumer_may_be_enough(limit):
    assert limit("--min", INSTANCES, f"{RATE}=5/s")["value"] == 1


def test_the_end_of_a_given_range_is_no_limit(limit):
    found = limit("--max", RATE, options=["--low", "80/s", "--high", "100/s"])
    assert (found["status"], found["value"], found["passing"]) == ("everything_passes", None, 100)


def test_nothing_passes_if_something_else_is_wrong(limit):
    found = limit("--max", "broker.boot_time", f"{INSTANCES}=1", status=1)
    assert (found["status"], found["value"], found["beyond"]["subject"]) == ("nothing_passes", None, "c")


def test_a_question_the_wrong_way_round_is_not_monotonic(limit):
    found = limit("--max", INSTANCES, f"{INSTANCES}=4", options=["--high", 20], status=1)
    assert (found["status"], found["value"]) == ("not_monotonic", None)


def test_the_unluckiest_seed_decides_on_any_number_of_threads(limit, shop):
    path, crash = "queues.q.arguments.x-max-length", "faults=[{kind: consumer_crash, at: 1s, for: {uniform: [1s, 5s]}}]"
    found, *others = (limit("--min", path, crash, options=["--jobs", jobs]) for jobs in (1, 2, 5))
    assert others == [found, found]
    runs = (json.loads(launch("run", shop, "--set", crash, "--seed", seed, "--json").stdout) for seed in (1, 2, 3))
    assert found["value"] == max(run["queues"]["q"]["max_depth"] for run in runs)
    assert "The seeds disagree" in found["caveats"][0]


def test_an_answer_that_a_longer_run_would_change_says_so(limit):
    found = limit("--max", RATE, "expect={consumers.c.handler_calls: {max: 500}}")
    assert "only for this duration" in found["caveats"][0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either --max PATH or --min PATH"),
        (["--max", RATE, "--min", INSTANCES], "either --max PATH or --min PATH"),
        (["--max", "consumers.c.ack"], "takes no number"),
        (["--max", "consumers.c.instance"], "instances"),
        (["--max", "consumers.d.instances"], "there is no 'd'"),
        (["--max", "seed"], "no setting"),
        (["--max", RATE, "--high", "5"], "a rate with a unit"),
        (["--max", RATE, "--low", "9/s", "--high", "5/s"], "--low must be below --high"),
        (["--max", RATE, "--set", f"{RATE}={{burst: {{size: 5, every: 1s}}}}"], "rate.burst.size"),
    ],
)
def test_bad_input_is_named(shop, arguments, cause):
    done = launch("limit", shop, *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_ctrl_c_gives_no_answer(shop):
    arguments = ["brokersim", "limit", shop, "--min", INSTANCES, "--set", "duration=30d", "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, found["status"], found["value"]) == (130, "interrupted", None)


def test_python_gives_the_same_answer_with_a_plot_and_a_report(limit, shop, tmp_path):
    found = brokersim.load(shop).limit(min=INSTANCES, low=3, seeds=3)
    assert found.to_dict() == limit("--min", INSTANCES, options=["--low", 3, "--report", tmp_path / "limit.html"])
    assert "What breaks first, at 4" in (tmp_path / "limit.html").read_text()
    assert found.to_frame().query("status == 'pass'")["value"].min() == found.value == 5
    legend = found.plot(Figure().add_subplot()).get_legend()
    assert "limit: 5" in [text.get_text() for text in legend.get_texts()]


def test_the_scale_of_imported_traffic_says_first_what_it_assumes(tmp_path):
    queues = [{"name": f"q{index}", "vhost": "/", "durable": True} for index in range(5)]
    (tmp_path / "export.json").write_text(json.dumps({"rabbit_version": "4.2.5", "queues": queues}))
    (tmp_path / "all.yaml").write_text("{definitions: export.json, traffic: {}, duration: 10s}")
    found = brokersim.load(tmp_path / "all.yaml").set("consumers.q3.handler.time", "250ms").limit(max="traffic.scale")
    assert (found.value, found.to_dict()["beyond"]["subject"]) == (pytest.approx(4, rel=0.01), "q3")
    answer, assumed, *_ = repr(found).splitlines()
    assert answer.startswith("all: on assumed values, the highest traffic.scale")
    assert "handler.time of 4 consumers" in assumed
