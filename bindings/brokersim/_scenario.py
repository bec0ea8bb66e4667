"""Making, changing and running scenarios."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Literal, SupportsIndex, overload

from _brokersim.replay import current_test
from brokersim import _core
from brokersim._comparison import Comparison
from brokersim._estimate import Estimate
from brokersim._executor import Plan, distribute
from brokersim._functions import Entry, Expression, name_of, text_of
from brokersim._handler import Adapter, Handler, split_functions
from brokersim._hunt import Hunt
from brokersim._json import JsonObject, encode
from brokersim._limit import Limit
from brokersim._programs import ProgramHunt, ProgramResult
from brokersim._progress import Progress, keeping_partial_work, reporting
from brokersim._result import Result
from brokersim._scenario_html import scenario_html
from brokersim._settings import Settings
from brokersim._sweep import Sweep

_MOST_RUNS = 1_000_000


class Scenario:
    """A topology with its load and faults. It never changes, so threads may share it."""

    def __init__(self, document: Mapping[str, object] | None = None, /, **keys: object) -> None:
        """Takes the keys of a scenario file, as a mapping, as keywords that add to it, or both. None leaves one out.

        A consumer's `handler`, or the `function` in it, may be a Python function; see `with_handler`. Files are
        relative to the working directory. A mistake raises InputError.
        """
        if document is not None and not isinstance(document, Mapping):
            raise TypeError(f"Scenario takes a mapping, not {type(document).__name__}; brokersim.load reads a file")
        given = {key: value for key, value in {**(document or {}), **keys}.items() if value is not None}
        plain, functions = split_functions(given)
        self._source = _core.Source.from_json(encode(plain, "Scenario()"), "Scenario()")
        for consumer, function in functions.items():
            self._source = self._source.with_handler(consumer, Adapter(function))
        self._files: tuple[Path, ...] = _inputs_of(self._source)
        self.validate()

    @classmethod
    def _of(cls, source: _core.Source, files: Iterable[Path]) -> Scenario:
        scenario = cls.__new__(cls)
        scenario._source = source
        scenario._files = tuple(dict.fromkeys((*files, *_inputs_of(source))))
        return scenario

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}>"

    def _repr_html_(self) -> str:
        return scenario_html(self.to_dict(), self._source.consumers_with_functions())

    @property
    def name(self) -> str:
        return self._source.name().decode(errors="replace")

    def set(self, path: str, value: object) -> Scenario:
        """A new scenario with `value` at `path`, such as `publishers.shop.confirm.window`. None removes the key.

        Keys and values are checked by `validate`, `run` and `compare`, so a chain of changes may pass through a
        scenario that is not valid.
        """
        return self._with(path, value, origin=f"set({path!r})")

    def with_handler(self, consumer: str, function: Handler | None) -> Scenario:
        """A new scenario in which `function` decides each call of this consumer's handler. None takes it away.

        It gets a `Call`, and returns the seconds that the call takes, or a `Failure`. That replaces `time`,
        `failure_rate` and `fail_first`; the handler's other keys still apply. What it raises ends the run.
        """
        if function is not None and not callable(function):
            raise TypeError(f"with_handler takes a function, not {type(function).__name__}")
        return self._of(self._source.with_handler(consumer, function and Adapter(function)), self._files)

    def with_program(self, name: str, python: Entry, **keys: object) -> Scenario:
        """A new scenario with one more program in virtual time, which has the other `keys` of an entry of `programs`.

        It is a file, a module, `module:function`, or a function at the top level of a module. Its `directory` is the
        working directory, unless you give another.
        """
        entry = {"name": name, "python": name_of(python), "directory": os.getcwd(), **keys}
        return self._with("programs", [*self.to_dict().get("programs", []), entry], origin=f"with_program({name!r})")

    def with_marks(
        self,
        *,
        produced: Entry | None = None,
        processed: Entry | None = None,
        failed: Entry | None = None,
        id: Expression | None = None,
        identify: Expression | None = None,
    ) -> Scenario:
        """A new scenario with these marks. Each is a regular expression for output, `"call"`, or a function to wrap.

        `id` gives a message's id from the arguments of those functions, and `identify` from a `body`. Each is a lambda
        or the text of an expression.
        """
        scenario = self if identify is None else self.set("marks.identify", text_of(identify))
        for kind, mark in {"produced": produced, "processed": processed, "failed": failed}.items():
            if mark is not None:
                written: object = name_of(mark)
                if id is not None and "(" not in str(written) and written != "call":
                    written = {"function": written, "id": text_of(id)}
                scenario = scenario.set(f"marks.{kind}", written)
        return scenario

    def to_dict(self) -> JsonObject:
        """Its keys as they were given, without defaults or handler functions. Files have absolute paths."""
        document: JsonObject = json.loads(self._source.to_json())
        return document

    def to_yaml(self) -> str:
        """The same as the text of a scenario file. A handler function raises InputError."""
        return self._source.text_for(None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as YAML, or as JSON if the name ends in .json. Comments are not kept.

        The file that it was loaded from is an input, like those that it names, and is never written over.
        """
        _core.write_file(path, self._source.text_for(path), self._files)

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
        seeds: SupportsIndex = 1,
        jobs: SupportsIndex | None = None,
        progress: Progress = None,
    ) -> Comparison:
        """Runs each confirm strategy, such as `single` or `batch:100`, against the same faults. All five by default."""
        chosen = [] if strategies is None else _words(strategies)
        if strategies is not None and not chosen:
            raise _core.InputError("compare: the list of strategies is empty")
        return _compare([self._seeded(seed)], chosen, seeds, jobs, progress)

    def sweep(
        self,
        vary: Mapping[str, Iterable[object]] | None = None,
        *,
        seeds: SupportsIndex = 10,
        seed: SupportsIndex | None = None,
        metrics: str | Iterable[str] = (),
        maximize: str | None = None,
        minimize: str | None = None,
        jobs: SupportsIndex | None = None,
        executor: Executor | None = None,
        progress: Progress = None,
    ) -> Sweep:
        """Runs every combination of the values in `vary`, which maps paths to lists, with the same `seeds` seeds.

        It uses `jobs` threads, by default all cores, or else `executor`; the result is the same. `metrics` adds paths
        in the result. After Ctrl-C it warns, and returns what had finished.
        """
        if executor is not None and jobs is not None:
            raise _core.InputError("sweep: give jobs or an executor, not both")
        plan = Plan(
            self._seeded(seed)._source,
            [(path, _encode_values(path, values)) for path, values in (vary or {}).items()],
            _count("seeds", seeds),
            [metrics] if isinstance(metrics, str) else list(metrics),
            maximize or "",
            minimize or "",
        )
        sweep = plan.open()
        with keeping_partial_work("sweep"), reporting(progress, self.name) as callback:
            if executor is None:
                sweep.run(0, sweep.size(), _count("jobs", jobs), callback)
            else:
                distribute(plan, sweep, executor, callback)
        return Sweep(sweep.describe(), [*self._files, *_inputs_of(sweep)])

    def limit(
        self,
        *,
        max: str | None = None,
        min: str | None = None,
        low: object = None,
        high: object = None,
        seeds: SupportsIndex = 5,
        seed: SupportsIndex | None = None,
        jobs: SupportsIndex | None = None,
        progress: Progress = None,
    ) -> Limit:
        """Finds the highest value of the path `max`, or the lowest of the path `min`, that passes on `seeds` seeds.

        `low` and `high` narrow the range, and are written as the key's values are. After Ctrl-C it warns, and returns
        what had been tried.
        """
        least, most = ("" if end is None else str(json.loads(encode(end, "limit"))) for end in (low, high))
        question = _core.Limit(self._seeded(seed)._source, max or "", min or "", least, most, _count("seeds", seeds))
        with keeping_partial_work("search"), reporting(progress, self.name) as callback:
            question.run(_count("jobs", jobs), callback)
        return Limit(question.describe(), self._files)

    def hunt(
        self,
        *,
        kinds: str | Iterable[str] | None = None,
        budget: SupportsIndex | None = None,
        time_limit: str | timedelta | None = None,
        max_faults: SupportsIndex | None = None,
        max_downtime: str | timedelta | None = None,
        seed: SupportsIndex | None = None,
        jobs: SupportsIndex | None = None,
        progress: Progress = None,
    ) -> Hunt:
        """Searches for faults that break `expect`, or without one lose, fail or strand a message.

        The options are those of `brokersim hunt`. After Ctrl-C it warns, and returns what it had found.
        """
        options = {
            "kinds": None if kinds is None else _words(kinds),
            "budget": budget,
            "time_limit": time_limit,
            "max_faults": max_faults,
            "max_downtime": max_downtime,
            "jobs": jobs,
        }
        given = {key: value for key, value in options.items() if value is not None}
        search = _core.Hunt(self._seeded(seed)._source, encode(given, "hunt"))
        with keeping_partial_work("hunt"), reporting(progress, self.name) as callback:
            search.run(callback)
        return Hunt(search.describe(), [self._of(source, self._files) for source in search.sources()])

    @overload
    def test(
        self,
        *,
        hunt: Literal[False] = False,
        explain: str | Iterable[str] = ...,
        debug: bool = False,
        seed: SupportsIndex | None = None,
        progress: Progress = None,
    ) -> ProgramResult: ...
    @overload
    def test(
        self,
        *,
        hunt: Literal[True],
        explain: tuple[()] = ...,
        debug: Literal[False] = False,
        seed: SupportsIndex | None = None,
        progress: Progress = None,
        **options: object,
    ) -> ProgramHunt: ...
    def test(
        self,
        *,
        hunt: bool = False,
        explain: str | Iterable[str] = (),
        debug: bool = False,
        seed: SupportsIndex | None = None,
        progress: Progress = None,
        **options: object,
    ) -> ProgramResult | ProgramHunt:
        """Starts the scenario's `programs` against the simulated broker, under its faults.

        `explain` names further messages, or their marks, whose stories are to be kept. `debug` runs `python` programs
        in pdb. With `hunt`, the programs run many times and repeat whatever they do, with the options `kinds`,
        `budget`, `time_limit`, `max_faults`, `max_downtime` and `jobs` of `brokersim test --hunt`.
        """
        if options and not hunt:
            raise TypeError(f"test takes {', '.join(options)} only with hunt=True")
        if debug and hunt:
            raise TypeError("debug is for one run. Use it on the `scenario` of a finding")
        source = self._seeded(seed)._source
        call = current_test.get().begin_call()
        if call.faults is not None:
            source, hunt, debug = (
                source.with_value("faults", call.faults, "--brokersim-replay"),
                False,
                call.is_debugged,
            )
        if not hunt:
            with reporting(progress or False, self.name) as callback, call.terminal():
                text, columns, output = _core.test_programs(
                    source, [explain] if isinstance(explain, str) else list(explain), debug, callback
                )
            replay = call.advice(json.loads(source.to_json()))
            return ProgramResult(text, self._files, source, columns, output, replay)
        if isinstance(kinds := options.get("kinds"), str):
            options["kinds"] = _words(kinds)
        search = _core.MomentHunt(source, encode(options, "test"))
        with keeping_partial_work("hunt"), reporting(progress, self.name) as callback:
            search.run(callback)
        text = search.describe()
        found = [self._of(search.source_of(index), self._files) for index in range(len(json.loads(text)["findings"]))]
        return ProgramHunt(text, found, search.output(), call.advice(found[0].to_dict()) if found else "")

    def _seeded(self, seed: SupportsIndex | None) -> Scenario:
        return self if seed is None else self._with("seed", seed, origin="seed=")

    def _with(self, path: str, value: object, origin: str) -> Scenario:
        return self._of(self._source.with_value(path, encode(value, origin), origin), self._files)


def load(path: str | os.PathLike[str]) -> Scenario:
    """Reads a scenario from YAML or JSON. A mistake raises InputError with its file and line."""
    scenario = Scenario._of(_core.Source.from_file(path), [Path(path).absolute()])
    scenario.validate()
    return scenario


def init(definitions: str | os.PathLike[str], *files: str | os.PathLike[str], interval: str | None = None) -> Scenario:
    """The scenario that `brokersim init` writes for an export and any API replies, scrapes and rabbitmq.conf.

    `interval` is the time between two scrapes of /metrics/detailed, such as `30s`, if no other file tells it.
    """
    return Scenario._of(_core.init([definitions, *files], interval or ""), [])


def examples() -> dict[str, str]:
    """The names of the example scenarios, each with a sentence about it."""
    return dict(_core.examples())


def example(name: str) -> Scenario:
    """One of `examples()`, such as `orders` or `patterns/delay-queue`."""
    return Scenario._of(_core.example(name), [])


def compare(
    scenarios: Iterable[Scenario],
    *,
    seed: SupportsIndex | None = None,
    seeds: SupportsIndex = 1,
    jobs: SupportsIndex | None = None,
    progress: Progress = None,
) -> Comparison:
    """Runs each scenario as it is written. The runs are labelled with the scenarios' names."""
    seeded = [scenario._seeded(seed) for scenario in scenarios]
    if not seeded:
        raise _core.InputError("compare: the list of scenarios is empty")
    return _compare(seeded, None, seeds, jobs, progress)


def _compare(
    scenarios: Sequence[Scenario],
    strategies: Sequence[str] | None,
    seeds: SupportsIndex,
    jobs: SupportsIndex | None,
    progress: Progress,
) -> Comparison:
    sources = [scenario._source for scenario in scenarios]
    with reporting(progress, "compare" if strategies is None else scenarios[0].name) as callback:
        text = _core.compare(sources, strategies, _count("seeds", seeds), _count("jobs", jobs), callback)
    return Comparison(text, [file for scenario in scenarios for file in scenario._files])


def _inputs_of(source: _core.Source | _core.Sweep) -> tuple[Path, ...]:
    return tuple(path.absolute() for path in source.inputs())


def _words(given: str | Iterable[str]) -> list[str]:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given)


def _count(name: str, value: SupportsIndex | None) -> int:
    """0 for None."""
    if value is not None and not 1 <= operator.index(value) < 2**31:
        raise _core.InputError(f"{name}: expected a count from 1, not {value}")
    return 0 if value is None else operator.index(value)


def _encode_values(path: str, values: Iterable[object]) -> str:
    # A set has no order that would be the same next time.
    if isinstance(values, str | Mapping | set) or not isinstance(values, Iterable):
        raise _core.InputError(f"sweep over {path}: expected a list of values, not {values!r}")
    listed = list(islice(values, _MOST_RUNS + 1))
    if len(listed) > _MOST_RUNS:
        raise _core.InputError(f"sweep over {path}: above the limit of {_MOST_RUNS:,} values")
    return encode(listed, f"sweep over {path}")
