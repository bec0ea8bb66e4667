"""A result or a comparison as one self-contained HTML page."""

import json
import sys
from pathlib import Path

from brokersim._report.pages import display, render

__all__ = ["display", "main", "render"]


def main() -> None:
    """For the command line's `--report`: JSON on standard input, the file to write as the first argument."""
    Path(sys.argv[1]).write_text(render(json.load(sys.stdin.buffer)), encoding="utf-8")
