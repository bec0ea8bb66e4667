import subprocess

import pytest


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `brokersim` in an empty directory, which is also the test's own."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **options):
        return subprocess.run(["brokersim", *arguments], capture_output=True, text=True, timeout=120, **options)

    return run


@pytest.fixture
def refusal(command):
    """The message for input that must be refused."""

    def run(*arguments):
        done = command(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    return run
