"""Loading, changing and running scenarios."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import SupportsIndex

from brokersim import _core
from brokersim._comparison import Comparison
from brokersim._estimate import Estimate
from brokersim._json import encode
from brokersim._progress import Progress, reporting
from brokersim._result import Result
from brokersim._settings import Settings


class Scenario:
    """A topology with its load and faults. It never changes, so threads may share it. `load` makes one."""

    def __init__(self, source: _core.Source, path: Path) -> None:
        self._source = source
        self._files = (path, source.definitions_path().absolute())

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}>"

    @property
    def name(self) -> str:
        return self._source.name().decode(errors="replace")

    def set(self, path: str, value: object) -> Scenario:
        """A new scenario with `value` at `path`, such as `publishers.shop.confirm.window`. None removes the key.

        Keys and values are checked by `validate`, `run` and `compare`, so a chain of changes may pass through a
        scenario that is not valid.
        """
        return self._with(path, value, origin=f"set({path!r})")

    def validate(self) -> None:
        """Raises InputError for whatever `run` would refuse."""
        _core.validate(self._source)

    def estimate(self) -> Estimate:
        """Retry paths and bounded queues, solved exactly where the scenario allows it."""
        return Estimate(_core.estimate(self._source))

    def show(self) -> Settings:
        """Every effective value, and where it comes from."""
        return Settings(_core.show(self._source))

    def run(self, *, seed: SupportsIndex | None = None, trace: bool = False, progress: Progress = None) -> Result:
        """Simulates, without the GIL. `trace=True` records `Result.trace` now, which saves a second run.

        `progress` is a function that takes the part done, from 0 to 1, or whether to show a bar after one second.
        By default there is a bar on a terminal and in Jupyter.
        """
        source = self._seeded(seed)._source
        with reporting(progress, self.name) as callback:
            text, columns = _core.run_traced(source, callback) if trace else (_core.run(source, callback), None)
        return Result(text, self._files, source, columns)

    def compare(
        self,
        strategies: str | Iterable[str] | None = None,
        *,
        seed: SupportsIndex | None = None,
        progress: Progress = None,
    ) -> Comparison:
        """Runs each confirm strategy, such as `single` or `batch:100`, against the same faults. All five by default."""
        if isinstance(strategies, str):
            strategies = [strategy.strip() for strategy in strategies.split(",")]
        chosen = [] if strategies is None else list(strategies)
        if strategies is not None and not chosen:
            raise _core.InputError("compare: the list of strategies is empty")
        with reporting(progress, self.name) as callback:
            return Comparison(_core.compare_strategies(self._seeded(seed)._source, chosen, callback), self._files)

    def _seeded(self, seed: SupportsIndex | None) -> Scenario:
        return self if seed is None else self._with("seed", seed, origin="seed=")

    def _with(self, path: str, value: object, origin: str) -> Scenario:
        return Scenario(self._source.with_value(path, encode(value, origin), origin), self._files[0])


def load(path: str | os.PathLike[str]) -> Scenario:
    """Reads a scenario from YAML or JSON. A mistake raises InputError with its file and line."""
    scenario = Scenario(_core.Source.from_file(path), Path(path).absolute())
    scenario.validate()
    return scenario


def compare(
    scenarios: Iterable[Scenario], *, seed: SupportsIndex | None = None, progress: Progress = None
) -> Comparison:
    """Runs each scenario as it is written. The runs are labelled with the scenarios' names."""
    seeded = [scenario._seeded(seed) for scenario in scenarios]
    if not seeded:
        raise _core.InputError("compare: the list of scenarios is empty")
    with reporting(progress, "compare") as callback:
        text = _core.compare_scenarios([scenario._source for scenario in seeded], callback)
    return Comparison(text, [file for scenario in seeded for file in scenario._files])
