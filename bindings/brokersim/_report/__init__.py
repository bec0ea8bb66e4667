"""A result or a comparison as one self-contained HTML page."""

import json
import sys

from brokersim import _core
from brokersim._report.pages import display, render

__all__ = ["display", "main", "render"]


def main() -> None:
    """For the command line's `--report`: JSON on standard input, the page on standard output."""
    document = json.load(sys.stdin.buffer)
    try:
        _core.refuse_newer_format(document["format_version"], "the command's result")
    except _core.InputError as error:
        sys.exit(f"brokersim: {error} in {sys.prefix}")
    sys.stdout.buffer.write(render(document).encode())
