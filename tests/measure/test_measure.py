import csv
import io
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from command import launch
from fake_broker import FakeBroker

REFERENCE = Path(__file__).parents[1] / "measurements" / "throughput.csv"
HEADER = "queue,strategy,n,size_bytes\n"


@pytest.fixture
def broker():
    with FakeBroker() as server:
        yield server
        server.shutdown()


@pytest.fixture
def loads(tmp_path):
    path = tmp_path / "loads.csv"
    path.write_text(HEADER + "quorum,async,10,100\n")
    return path


def command(url, loads, *more, seconds="0.1"):
    return ["measure", url, "--loads", loads, "--runs", "1", "--seconds", seconds, *more]


def run(arguments, **options):
    return launch(*arguments, timeout=60, **options)


def test_it_writes_what_calibrate_reads_and_deletes_only_its_own_queues(broker, loads, tmp_path):
    strategies = ["none,0", "single,1", "batch,5", "async,5", "transaction,5"]
    loads.write_text(HEADER + "".join(f"classic_persistent,{strategy},20000\n" for strategy in strategies))
    out = tmp_path / "out.csv"
    assert run(command(broker.url, loads, "--out", out)).returncode == 0

    assert out.read_text().startswith(REFERENCE.read_text().splitlines()[0])
    rows = list(csv.DictReader(io.StringIO(out.read_text())))
    assert [float(row["msgs_per_confirm_frame"] or 0) for row in rows] == [0, 1, 1, 1, 5]
    assert len(json.loads(run(["calibrate", out, "--check", "--json"]).stdout)["rows"]) == 5
    assert list(broker.stored_bytes) == broker.deleted == list(broker.declared)
    for name, arguments in broker.declared.items():
        assert name.startswith("brokersim.measure.")
        assert arguments["x-expires"] == 120_000


def test_a_run_ends_at_its_bound(broker, loads):
    loads.write_text(HEADER + f"classic_transient,async,2,{4 << 20}\n")
    assert run(command(broker.url, loads, seconds="30")).returncode == 0
    assert list(broker.stored_bytes.values()) == [128 << 20]


def test_a_load_beyond_the_bound_is_refused_before_anything_is_declared(broker, loads):
    loads.write_text(HEADER + f"quorum,async,1000,{1 << 20}\n")
    done = run(command(broker.url, loads))
    assert (done.returncode, broker.declared) == (2, {})
    assert "128 MiB" in done.stderr


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_deletes_the_queue_even_if_the_publisher_hangs(broker, loads, tmp_path, interrupt):
    broker.on_publish = "ignore"
    arguments = command(broker.url, loads, "--out", tmp_path / "out.csv", seconds="30")
    with subprocess.Popen(["brokersim", *arguments]) as process:
        assert broker.was_published_to.wait(20)
        assert "s3cr" not in Path(f"/proc/{process.pid}/cmdline").read_text()
        process.send_signal(interrupt)
    assert process.returncode == 130
    assert broker.deleted == list(broker.declared)
    assert list(tmp_path.iterdir()) == [loads]


@pytest.mark.parametrize(("reaction", "reason"), [("block", "low on memory"), ("nack", "refused a message")])
def test_a_broker_in_trouble_ends_it(broker, loads, reaction, reason):
    broker.on_publish = reaction
    done = run(command(broker.url, loads))
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr
    assert broker.deleted == list(broker.declared)


@pytest.mark.parametrize("strategy", ["none,0", "async,5"])
def test_a_policy_that_drops_its_messages_ends_it(broker, loads, strategy):
    broker.max_length = 3
    loads.write_text(HEADER + f"classic_persistent,{strategy},20000\n")
    done = run(command(broker.url, loads))
    assert (done.returncode, done.stdout) == (2, "")
    assert "the broker dropped" in done.stderr
    assert broker.deleted == list(broker.declared)


@pytest.mark.parametrize(("version", "locator"), [("3.13.7", "master"), ("4.2.5", "leader")])
def test_a_classic_queue_gets_the_locator_that_the_version_accepts(broker, loads, version, locator):
    broker.version = version
    loads.write_text(HEADER + "classic_persistent,single,1,100\n")
    assert run(command(broker.url, loads)).returncode == 0
    [arguments] = broker.declared.values()
    assert [name for name in arguments if name.endswith("locator")] == [f"x-queue-{locator}-locator"]


def test_the_password_may_come_from_the_environment(broker, loads):
    url = broker.url.replace(":s3cr%2Fet", "")
    assert "ACCESS_REFUSED" in run(command(url, loads)).stderr
    done = run(command(url, loads, "--json"), env={**os.environ, "BROKERSIM_PASSWORD": broker.password})
    assert json.loads(done.stdout)["rows"][0]["msgs_per_s"] > 0
    assert "s3cr" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "measure",
        "measure amqp://me:hunter2@ADDRESS",
        "measure amqp://me:hunter2/x@ADDRESS",
        "measure amqp://me:x@hunter2@ADDRESS",
        "measure amqp://me:hunter2",
        "measure http://me:hunter2@ADDRESS",
        "measure --url=amqp://me:hunter2@ADDRESS",
        "measure --runs amqp://me:hunter2@ADDRESS",
        "amqp://me:hunter2@ADDRESS",
        "calibrate amqp://me:hunter2@ADDRESS",
    ],
)
def test_no_error_shows_the_password(arguments):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = run(arguments.replace("ADDRESS", f"127.0.0.1:{unheard.getsockname()[1]}").split())
    assert done.returncode == 2
    assert "hunter2" not in done.stdout + done.stderr


def test_a_malformed_url_gets_the_right_form_in_full():
    message = run(["measure", "nonsense"]).stderr
    assert "USER:PASSWORD@HOST:PORT/VHOST" in message
    assert "amqp://, or amqps:// for TLS" in message
