"""How a pytest test plays one of its schedules again."""

import json
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Call:
    """One call of `Scenario.test`. It plays `faults`, which is JSON, if that is set."""

    command: str = ""
    number: int = 1
    faults: str | None = None
    is_debugged: bool = False
    terminal: Callable[[], AbstractContextManager[object]] = nullcontext

    def advice(self, scenario: dict[str, Any]) -> str:
        """The end of a failure's message."""
        if not self.command or "python" not in scenario["programs"][0]:
            return ""
        schedule = (f"{self.number}:" if self.number > 1 else "") + json.dumps(scenario.get("faults", []))
        command = f"{self.command} --brokersim-replay={shlex.quote(schedule)}"
        return f"\nTo replay, with --brokersim-debug in pdb:\n  {command}\n"


@dataclass
class RunningTest:
    """`command` runs just this test. Outside the fixture it is empty."""

    command: str = ""
    replay: Call = field(default_factory=Call)
    calls: int = 0

    def begin_call(self) -> Call:
        self.calls += 1
        return self.replay if self.command and self.calls == self.replay.number else Call(self.command, self.calls)


current_test = ContextVar("current_test", default=RunningTest())  # noqa: B039
