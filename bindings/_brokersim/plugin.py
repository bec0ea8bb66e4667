"""The pytest plugin. It adds two options and a fixture, and loads brokersim only for a test that uses the fixture."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from types import ModuleType
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("brokersim")
    group.addoption("--brokersim-replay", metavar="SCHEDULE", help="play only this schedule, as a failure printed it")
    group.addoption("--brokersim-debug", action="store_true", help="replay in pdb, which stops at the story's lines")


@contextmanager
def _without_capture(manager: Any) -> Iterator[None]:
    manager.suspend(in_=True)
    try:
        yield
    finally:
        manager.resume()


@pytest.fixture
def brokersim(request: pytest.FixtureRequest) -> Iterator[ModuleType]:
    """The `brokersim` package. With it, a failure of `check()` ends with the command that replays it."""
    import brokersim
    from _brokersim.replay import Call, RunningTest, current_test

    config = request.config
    schedule, is_debugged = config.getoption("brokersim_replay"), config.getoption("brokersim_debug")
    if is_debugged and schedule is None:
        pytest.fail("--brokersim-debug needs --brokersim-replay", pytrace=False)
    command = f"pytest {shlex.quote(str(config.cwd_relative_nodeid(request.node.nodeid)))}"
    numbered = re.match(r"(\d+):(.*)", schedule or "", re.DOTALL)
    manager = config.pluginmanager.getplugin("capturemanager")
    terminal = partial(_without_capture, manager) if is_debugged and manager else nullcontext
    number, faults = (int(numbered[1]), numbered[2]) if numbered else (1, schedule)
    token = current_test.set(RunningTest(command, Call(command, number, faults, is_debugged, terminal)))
    yield brokersim
    current_test.reset(token)
