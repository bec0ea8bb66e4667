"""Python programs on the virtual clock."""

import json
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from pairs import IN_PYTHON, in_virtual_time, worst_of
from snippets import biller, counts, objections, program, scenario, service, shop, virtually

import brokersim

CRASH = {"kind": "program_crash", "target": "biller", "when": {"ack": 2}}


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result_of(*programs, **keys):
    return scenario(*virtually(*programs), **keys).test().to_dict()


def write(name, text):
    Path(name).write_text(textwrap.dedent(text))


def printed_by(code, **keys):
    """The lines that the program passes to `say`."""
    code = "say = lambda *words: print(*words, file=open('said', 'a'))\n" + textwrap.dedent(code)
    Path("said").write_text("")
    result = scenario(*virtually(program("shop", code + "\npublish('x')")), marks=None, **keys).test()
    assert result.output == ""
    return Path("said").read_text().splitlines()


@pytest.mark.parametrize("pair", IN_PYTHON)
def test_the_buggy_program_fails_as_in_real_time_and_the_fixed_one_passes(pair):
    assert [worst_of(pair, form, in_virtual_time) for form in ("buggy", "fixed")] == [IN_PYTHON[pair], ()]


def test_a_hunt_shrinks_a_bug_that_needs_two_faults_and_its_scenario_replays():
    code = """
    tries = 0
    for n in range(3):
        print("produced", f"o-{n}")
        while tries < 2:
            try:
                if not channel.is_open:
                    channel = pika.BlockingConnection().channel()
                channel.confirm_delivery()
                publish(f"o-{n}")
                break
            except pika.exceptions.AMQPError:
                tries += 1
    """
    flawed = scenario(*virtually(program("shop", code)))
    assert flawed.test(hunt=True, kinds="connection_reset", max_faults=1).passed
    hunt = flawed.test(hunt=True, kinds="connection_reset", max_faults=6)
    [finding] = hunt.findings
    assert len(finding.faults) == 2
    assert hunt.to_dict()["findings"][0]["replays_exactly"]
    assert finding.scenario.test().to_dict()["stories"] == hunt.to_dict()["findings"][0]["stories"]


def test_every_clock_follows_a_sleep_and_so_do_timeouts():
    code = """
    import asyncio, datetime, queue, threading
    connection.close()
    clocks = [time.time, time.monotonic, time.perf_counter, lambda: datetime.datetime.now().timestamp()]
    waits = [time.sleep, threading.Event().wait, lambda span: asyncio.run(asyncio.sleep(span))]
    waits.append(lambda span: ((timer := threading.Timer(span, int)).start(), timer.join()))
    for clock, wait in zip(clocks, waits):
        began = clock()
        wait(100)
        say(round(clock() - began))
    deadline = time.time() + 3
    while time.time() < deadline:
        pass
    channel = pika.BlockingConnection().channel()
    """
    assert printed_by(code) == ["100"] * 4


def test_a_seed_decides_chance_and_the_order_of_threads():
    code = """
    import random, threading, uuid
    go = threading.Event()
    threads = [threading.Thread(target=lambda n=n: (go.wait(), say(n))) for n in range(8)]
    [thread.start() for thread in threads], go.set(), [thread.join() for thread in threads]
    say(random.random(), random.Random().random(), uuid.uuid4(), os.getpid(), time.time(), set("abcdefgh"))
    """
    first, again, other = (printed_by(code, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first[:8] != other[:8]
    assert first[8][:30] != other[8][:30]


def test_a_crash_runs_no_finally_and_a_restart_keeps_no_global():
    code = """
    import atexit, json
    log = open("log", "a", buffering=1)
    print("fresh", not hasattr(json, "seen"), file=log)
    json.seen = True
    atexit.register(print, "atexit", file=log)
    try:
        serve(lambda tag, body, _: (print("processed", json.loads(body)["id"]), channel.basic_ack(tag)))
    finally:
        print("finally", file=log)
    """
    result = result_of(shop(), service("biller", code), faults=[CRASH])
    assert counts(result, "processed", "lost") == (5, 0)
    assert Path("log").read_text().splitlines() == ["fresh True"] * 2


def test_the_scratch_folder_outlives_a_crash_and_not_the_run():
    code = """
    print(os.environ["LOG"], file=open("paths", "a"))
    print("start", file=open(os.environ["LOG"], "a"))
    print(len(open(os.environ["LOG"]).readlines()), file=open("starts", "a"))
    serve(lambda tag, *_: channel.basic_ack(tag))
    """
    for _ in range(2):
        result_of(shop(), service("biller", code, env={"LOG": "${SCRATCH}/log"}), faults=[CRASH], marks=None)
    assert Path("starts").read_text().split() == ["1", "2", "1", "2"]
    assert not any(Path(path).parent.exists() for path in Path("paths").read_text().splitlines())


def test_a_stop_runs_the_handler_of_sigterm():
    code = """
    import json, signal
    signal.signal(signal.SIGTERM, lambda *_: (open("log", "w").write("bye"), sys.exit()))
    serve(lambda tag, body, _: (print("processed", json.loads(body)["id"]), channel.basic_ack(tag)))
    """
    result = result_of(shop(), service("biller", code), faults=[CRASH | {"kind": "consumer_stop"}])
    assert (objections(result), result["programs"]["biller"]["starts"], Path("log").read_text()) == ([], 2, "bye")


def test_one_real_consumer_meets_a_described_load():
    load = {"name": "web", "routing_key": "orders", "rate": "20/s", "count": 200}
    result = result_of(biller(), publishers=[load], queues=[{"name": "orders"}], faults=[CRASH])
    assert (objections(result), counts(result, "processed")) == ([], (200,))
    assert result["virtual_seconds"] > 9


def test_a_poison_message_and_a_deadlock_end_the_run():
    poisoned = service("biller", "serve(lambda tag, *_: channel.basic_nack(tag))")
    assert result_of(shop(), poisoned)["outcome"] == "livelock"
    stuck = service("biller", "import queue; serve(lambda *_: queue.Queue().get())")
    assert result_of(shop(), stuck)["outcome"] == "stalled"


def test_an_alarm_fills_the_socket_and_blocks_the_publisher():
    code = """
    began = time.time()
    for n in range(40):
        publish(str(n).ljust(500_000))
    say(round(time.time() - began))
    """
    assert printed_by(code, faults=[{"kind": "memory_alarm", "when": {"publish": 1}, "for": "20s"}]) == ["20"]


WORKER = """
    import asyncio, gzip, json, os, aio_pika, brokersim

    async def charge(customer, order):
        await asyncio.sleep(1)
        {}

    async def main():
        channel = await (await aio_pika.connect_robust(os.environ["AMQP_URL"])).channel()
        async for message in await channel.declare_queue("orders", durable=True):
            await message.ack()
            await charge("ann", json.loads(gzip.decompress(message.body)))
    """
PACKER = """
    import gzip, json, brokersim
    for n in range(3):
        brokersim.produced(f"o-{n}")
        publish(gzip.compress(json.dumps({"number": f"o-{n}"}).encode()))
    """


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_marks_come_from_a_wrapped_function_or_a_call_with_the_users_own_identity(is_wrapped):
    write("worker.py", WORKER.format("" if is_wrapped else "brokersim.processed(order['number'])"))
    packed = scenario(*virtually(program("shop", PACKER)), marks=None)
    packed = packed.with_program("biller", "worker:main", restart_after="1s").set("faults", [CRASH])
    packed = packed.with_marks(produced="call", identify="json.loads(gzip.decompress(body))['number']")
    marked = packed.with_marks(processed="worker:charge" if is_wrapped else "call", id=lambda _, order: order["number"])
    result = marked.test().to_dict()
    assert (counts(result, "processed", "lost"), result["evidence"]) == ((2, 1), "marks")
    assert result["stories"][0]["id"] == "o-1"
    assert result["stories"][0]["code"][1] == {
        "program": "biller",
        "call": "acknowledged",
        "line": "worker.py:11: await message.ack()",
    }
    with pytest.raises(brokersim.InputError, match="no program has a `def` for 'worker:chrage'"):
        packed.with_marks(processed="worker:chrage").test()


def test_a_celery_worker_from_its_own_command_waits_for_a_countdown():
    write(
        "tasks.py",
        """
        import os, celery
        app = celery.Celery(broker=os.environ["AMQP_URL"])

        @app.task
        def bill(order):
            pass

        def send():
            bill.apply_async(["order-1"], countdown=90)
        """,
    )
    tasks = brokersim.Scenario(programs=[{"name": "shop", "python": "tasks:send"}])
    tasks = tasks.with_program("biller", "celery", args=["-A", "tasks", "worker", "-P", "solo"], restart_after="1s")
    result = tasks.with_marks(processed="tasks:bill").test().to_dict()
    assert (objections(result), counts(result, "processed")) == ([], (1,))
    assert 90 < result["virtual_seconds"] < 100
    with pytest.raises(brokersim.InputError, match="Celery's prefork pool"):
        tasks.set("programs.biller.args", ["-A", "tasks", "worker"]).test()


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("import socket; socket.create_connection(('127.0.0.1', {port}))", "connects to 127.0.0.1:{port}"),
        ("import _socket; _socket.socket().connect(('127.0.0.1', {port}))", "a C driver opened a network socket"),
        ("os.fork()", "it forks"),
        ("os.execlp('true', 'true')", "os.execv"),
        ("import subprocess; subprocess.run(['true'])", "starts another process, true"),
        ("import ssl; ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(None)", "TLS"),
    ],
)
def test_what_cannot_work_is_refused_by_name_even_if_the_program_catches_everything(code, named):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        port = mock.getsockname()[1]
        with pytest.raises(brokersim.InputError, match=named.format(port=port)):
            result_of(program("shop", f"try: {code.format(port=port)}\nexcept BaseException: publish('x')"))
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()


@pytest.mark.parametrize("module", ["uvloop", "gevent"])
def test_a_module_that_cannot_work_is_refused_unless_it_is_optional(module):
    with pytest.raises(brokersim.InputError, match=f"it imports {module}"):
        result_of(program("shop", f"import {module}"))
    assert printed_by(f"try: import {module}\nexcept ImportError: say('without')") == ["without"]


def test_a_library_is_still_found_for_ctypes():
    assert printed_by("import ctypes.util; say(ctypes.util.find_library('m'))") == ["libm.so.6"]


def test_a_block_in_c_ends_the_test_and_says_where(capsys):
    with pytest.raises(brokersim.InputError, match="blocked for 1 s of real time"):
        result_of(program("shop", "import ctypes\ndef query(): ctypes.CDLL(None).sleep(1000)\nquery()"))
    assert "in query" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("programs", "error"),
    [
        ([{"name": "a"}], "either 'command' or 'python'"),
        ([{"name": "a", "python": "a.py"}, {"name": "b", "command": "true"}], "cannot have both"),
        ([{"name": "a", "python": "gone.py"}], "there is no file 'gone.py'"),
        ([{"name": "a", "python": "json:gone"}], "'json' has no function 'gone'"),
    ],
)
def test_a_mistake_in_a_program_is_named(programs, error):
    with pytest.raises(brokersim.InputError, match=error):
        scenario(*programs).test()


def test_nothing_here_is_patched_and_other_tests_load_nothing():
    before = (time.sleep, socket.socket)
    result_of(shop())
    assert (time.sleep, socket.socket) == before
    write("test_other.py", "import json, sys\ndef test(): json.dump(list(sys.modules), open('loaded', 'w'))")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], check=True, capture_output=True)
    assert {it for it in json.loads(Path("loaded").read_text()) if "brokersim" in it} == {
        "_brokersim",
        "_brokersim.plugin",
    }
