"""What testing real programs found."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brokersim import _core
from brokersim._hunt import Hunt
from brokersim._progress import Progress
from brokersim._result import Result
from brokersim._story import Story

if TYPE_CHECKING:
    from pandas import DataFrame

    from brokersim._frames import TraceColumns
    from brokersim._scenario import Scenario


class ProgramResult(Result):
    """It prints as the summary of `brokersim test`. `output` has the last lines of each program that is at fault."""

    def __init__(
        self, text: str, inputs: Sequence[Path], source: _core.Source, trace: TraceColumns, output: bytes, replay: str
    ) -> None:
        super().__init__(text, inputs, source, trace)
        self.output = output.decode(errors="replace")
        self._replay = replay

    def __repr__(self) -> str:
        return _core.summarize_test(self._text).rstrip("\n")

    @property
    def programs(self) -> DataFrame:
        """The figures of each program."""
        from brokersim._frames import figures_frame

        return figures_frame(self.to_dict(), "program")

    @property
    def passed(self) -> bool:
        """Whether the verdict is a pass."""
        return bool(self.to_dict()["verdict"]["status"] == "pass")

    def check(self) -> None:
        """Raises AssertionError, with the summary, unless the verdict is a pass."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(f"{self!r}\n{self.output}{self._replay}")

    def _stories(self, messages: Sequence[str], progress: Progress) -> list[Story]:
        kept = {name: story for story in self.to_dict()["stories"] for name in (story["message"], story.get("id"))}
        if missing := [message for message in messages if message not in kept]:
            raise _core.InputError(f"real programs cannot be run again alike. Ask before: test(explain={missing!r})")
        return [Story(json.dumps(kept[message]), self._inputs) for message in messages]


class ProgramHunt(Hunt):
    """It prints as the summary of `brokersim test --hunt`. `output` is that of the first finding."""

    def __init__(self, text: str, scenarios: Sequence[Scenario], output: bytes, replay: str) -> None:
        super().__init__(text, scenarios)
        self.output = output.decode(errors="replace")
        self._replay = replay

    def __repr__(self) -> str:
        return _core.summarize_moment_hunt(self._text).rstrip("\n")

    def check(self) -> None:
        """Raises AssertionError, with the summary, unless it found nothing and left nothing undecided."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(f"{self!r}\n{self.output}{self._replay}")
