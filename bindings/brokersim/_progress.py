"""A progress bar that appears only once a run has proved long."""

import importlib.util
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

ProgressCallback = Callable[[float], object]
Progress = bool | ProgressCallback | None

QUIET_SECONDS = 1.0


@contextmanager
def reporting(progress: Progress, label: str) -> Iterator[ProgressCallback | None]:
    """The callback to give the core for a `progress=` argument."""
    if progress is None:
        progress = _in_jupyter() or (sys.stderr is not None and sys.stderr.isatty())
    if callable(progress):
        yield progress
        return
    bar = _LateBar(label)
    try:
        yield bar.show if progress else None
    finally:
        bar.close()


@contextmanager
def keeping_partial_work(what: str) -> Iterator[None]:
    """Turns Ctrl-C into a warning, so that the caller can return what has finished."""
    try:
        yield
    except KeyboardInterrupt:
        warnings.warn(f"the {what} was interrupted, and holds only what had finished", RuntimeWarning, stacklevel=4)


def _in_jupyter() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _LateBar:
    def __init__(self, label: str) -> None:
        self._label = "".join(filter(str.isprintable, label))
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: Any = None

    def show(self, fraction: float) -> None:
        if self._bar is not None:
            self._bar.update(max(0, fraction - self._bar.n))
        elif time.monotonic() >= self._due:
            self._bar = self._open(fraction)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _open(self, fraction: float) -> object:
        # Without ipywidgets, tqdm.auto prints a warning into the notebook.
        tqdm = importlib.import_module("tqdm.auto" if importlib.util.find_spec("ipywidgets") else "tqdm").tqdm
        layout = "{l_bar}{bar}| {remaining} left"
        return tqdm(desc=self._label, total=1, initial=fraction, miniters=0, leave=False, bar_format=layout)
