"""Launches the `brokersim` on PATH, for the tests of every folder."""

import subprocess


def launch(*arguments, program="brokersim", **options):
    """The finished process, whatever its status, with what it printed as text. `options` go to `subprocess.run`."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 120}
    return subprocess.run([program, *map(str, arguments)], **defaults | options)
