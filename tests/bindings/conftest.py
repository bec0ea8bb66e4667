import json
import sysconfig
from pathlib import Path

import matplotlib
import pytest
from command import launch
from matplotlib import pyplot

matplotlib.use("agg")

# Without confirms, the shop loses what is on its way when the broker is killed.
ORDERS = {
    "name": "orders",
    "duration": "10s",
    "network": {"rtt": "20ms"},
    "queues": [{"name": "orders", "arguments": {"x-queue-type": "quorum"}}],
    "publishers": [{"name": "shop", "routing_key": "orders", "rate": "1000/s", "count": 3000, "persistent": True}],
    "consumers": [{"name": "warehouse", "queue": "orders", "prefetch": 100}],
    "faults": [{"kind": "broker_kill", "at": "1s", "for": "500ms"}],
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def write_scenario(tmp_path):
    """Writes the orders scenario with some top-level keys replaced, and returns its path."""

    def write(**changes):
        path = tmp_path / "orders.json"
        path.write_text(json.dumps(ORDERS | changes, indent=1))
        return path

    return write


@pytest.fixture
def orders_file(write_scenario):
    return write_scenario()


@pytest.fixture
def endless_file(write_scenario):
    """Hours of wall time, in little memory."""
    publisher = {"name": "shop", "routing_key": "orders", "rate": "1000/s"}
    return write_scenario(duration="10000h", publishers=[publisher], faults=[])


@pytest.fixture
def executable():
    return Path(sysconfig.get_path("scripts")) / "brokersim"


@pytest.fixture
def cli(executable):
    """Runs the installed command, which must succeed, and returns what it printed."""

    def run(*arguments):
        done = launch(*arguments, program=executable)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
