import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import brokersim


class Enough(Exception):
    pass


@pytest.mark.parametrize("call", ["run(progress=True)", "compare(progress=True)"])
def test_a_long_run_shows_progress_and_ctrl_c_stops_it(endless_file, call):
    # A process started in the background inherits an ignored SIGINT.
    program = (
        "import signal, sys, brokersim; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"brokersim.load(sys.argv[1]).{call}"
    )
    with subprocess.Popen([sys.executable, "-c", program, endless_file], stderr=subprocess.PIPE) as child:
        try:
            assert child.stderr.read(8) == b"\rorders:"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            child.kill()


def test_a_signal_stops_a_run_that_shows_no_progress(endless_file):
    program = (
        "import signal, sys, brokersim; scenario = brokersim.load(sys.argv[1]);"
        "signal.signal(signal.SIGALRM, signal.default_int_handler); signal.alarm(2); scenario.run()"
    )
    child = subprocess.run([sys.executable, "-c", program, endless_file], capture_output=True, text=True, timeout=60)
    assert child.stderr.startswith("Traceback")
    assert child.stderr.endswith("KeyboardInterrupt\n")


def test_a_short_run_shows_nothing(orders_file, capfd):
    brokersim.load(orders_file).set("publishers.shop.count", 10).run(progress=True)
    assert tuple(capfd.readouterr()) == ("", "")


def test_other_threads_go_on_during_a_run(endless_file):
    scenario = brokersim.load(endless_file)
    started, answered = threading.Event(), threading.Event()
    calls = []

    def progress(fraction):
        calls.append(fraction)
        started.set()
        if answered.is_set() or len(calls) > 600:
            raise Enough

    # The interpreter now never takes the GIL from a thread, so this one runs only if the simulation lets go of it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(scenario.run, progress=progress)
            started.wait(60)
            was_running = not running.done()
            answered.set()
    finally:
        sys.setswitchinterval(interval)
    assert was_running
    assert isinstance(running.exception(), Enough)


def test_threads_give_the_results_of_one_thread(orders_file):
    scenario = brokersim.load(orders_file).set("consumers.warehouse.handler.time", {"exponential": "300us"})

    def run(seed):
        return scenario.run(seed=seed).to_json()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(8))) == [run(seed) for seed in range(8)]
