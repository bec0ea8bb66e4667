"""The settings that stop the losses, and what to apply."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject, encode
from brokersim._progress import Progress, reporting
from brokersim._scenario import Scenario


class Fix(Document):
    """It prints as `brokersim fix` does. `scenario` is the fixed scenario, or None for an export."""

    def __init__(self, text: str, inputs: Sequence[Path], fixed: Scenario | str) -> None:
        super().__init__(text, inputs)
        self._fixed = fixed
        self.scenario = fixed if isinstance(fixed, Scenario) else None

    def __repr__(self) -> str:
        return _core.summarize_fix(self._text).rstrip("\n")

    @property
    def passed(self) -> bool:
        """False where the command exits with 1, because it found no cure."""
        return bool(self.to_dict()["after"]["passed"])

    @property
    def settings(self) -> list[JsonObject]:
        """The settings that were needed, each with its `text` and what to `set`."""
        settings: list[JsonObject] = self.to_dict()["settings"]
        return settings

    @property
    def commands(self) -> list[JsonObject]:
        """Each has a `command` for bash, its `undo`, and the warnings of both."""
        commands: list[JsonObject] = self.to_dict()["commands"]
        return commands

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fixed scenario or export, as `--out` does."""
        if isinstance(self._fixed, Scenario):
            self._fixed.save(path)
        else:
            _core.write_file(path, self._fixed, self._inputs)

    def save_plan(self, directory: str | os.PathLike[str]) -> None:
        """Writes what there is to apply, as `--plan` does."""
        Path(directory).mkdir(parents=True, exist_ok=True)
        for name, text in _core.plan_files(self._text).items():
            _core.write_file(Path(directory, name), text, self._inputs)


def fix(
    subject: Scenario | str | os.PathLike[str],
    *,
    hunt: bool | Mapping[str, object] = False,
    seeds: int | None = None,
    fail_on: str = "",
    baseline: str | os.PathLike[str] | None = None,
    broker_version: str = "",
    progress: Progress = None,
) -> Fix:
    """Fixes a scenario, or the file of a scenario or an export. The options are those of `brokersim fix`.

    `hunt` is True, or the options of the hunt, such as `{"max_downtime": "2min", "kinds": ["broker_kill"]}`.
    """
    if seeds is not None and seeds < 1:
        raise _core.InputError(f"seeds: expected at least 1, but found {seeds}")
    hunting = None if hunt is False else encode({} if hunt is True else dict(hunt), "hunt")
    given, files = (subject._source, subject._files) if isinstance(subject, Scenario) else (subject, [Path(subject)])
    job = _core.Fix(given, seeds or 0, hunting, fail_on, baseline, str(broker_version))
    with reporting(progress, "fix") as callback:
        job.run(callback)
    inputs = [file.absolute() for file in [*files, *job.inputs()]]
    source = job.fixed()
    return Fix(job.describe(), inputs, job.export_text() if source is None else Scenario._of(source, inputs))
