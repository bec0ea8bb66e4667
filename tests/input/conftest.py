import pytest
from command import launch


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `brokersim` in an empty directory, which is also the test's own."""
    monkeypatch.chdir(tmp_path)
    return launch


@pytest.fixture
def refusal(command):
    """The message for input that must be refused."""

    def run(*arguments):
        done = command(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    return run
