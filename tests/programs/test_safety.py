"""`brokersim test` starts only what it should, ends all of it, and keeps its secrets."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from command import launch
from snippets import program, scenario, service, shop


def saved(tmp_path, *programs, **keys):
    scenario(*programs, **keys).save(tmp_path / "s.yaml")
    return tmp_path / "s.yaml"


def is_running(process_id):
    status = Path(f"/proc/{process_id}/stat")
    return status.exists() and status.read_text().rsplit(") ", 1)[1][0] != "Z"


@pytest.mark.parametrize("command", ["run", "hunt", "compare", "show", "estimate", "serve", "audit"])
def test_no_other_command_starts_a_program(tmp_path, command):
    file = saved(tmp_path, {"name": "p", "command": f"touch {tmp_path}/ran"}, queues=[{"name": "q"}])
    done = launch(command, file)
    assert (done.returncode, "`brokersim test`" in done.stderr) == (2, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("hunt", [[], ["--hunt"]])
def test_a_program_that_never_connects_stops_the_test_before_any_fault(tmp_path, hunt):
    stray = {"name": "stray", "command": f"echo up >> {tmp_path}/starts; echo elsewhere; sleep 60"}
    fault = {"kind": "program_crash", "target": "stray", "at": 0}
    file = saved(tmp_path, stray | {"restart_after": "1ms", "patience": "500ms"}, shop(), faults=[fault])
    done = launch("test", file, *hunt)
    assert (done.returncode, (tmp_path / "starts").read_text()) == (2, "up\n")
    assert "may be using a real broker" in done.stderr
    assert "elsewhere" in done.stderr


@pytest.mark.parametrize("interrupt", [None, signal.SIGINT, signal.SIGTERM])
def test_no_process_is_left_behind(tmp_path, interrupt):
    code = f"""
    import subprocess
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    open("{tmp_path}/ids", "w").write(f"{{os.getpid()}} {{daemon.pid}}")
    serve(lambda tag, *_: {"None" if interrupt else "channel.basic_ack(tag)"})
    """
    with subprocess.Popen(["brokersim", "test", saved(tmp_path, service("s", code), shop(), marks=None)]) as test:
        while not ((tmp_path / "ids").exists() and (tmp_path / "ids").read_text()):
            time.sleep(0.02)
        if interrupt:
            test.send_signal(interrupt)
        assert test.wait(30) == (130 if interrupt else 0)
    assert not any(map(is_running, (tmp_path / "ids").read_text().split()))


def test_bodies_the_environment_and_output_reach_no_result(tmp_path):
    code = "print(os.environ['DATABASE']); serve(lambda *_: sys.exit(3))"
    failing = program("biller", code, env={"DATABASE": "postgres://me:hunter2@db"})
    file = saved(tmp_path, shop(), failing)
    done = launch("test", file, "--json", "--report", tmp_path / "r.html", "--trace", tmp_path / "t.csv")
    assert done.returncode == 1
    assert "The last output of 'biller'" in done.stderr
    assert ("postgres://" in done.stderr, "hunter2" in done.stderr) == (True, False)
    for text in (done.stdout, (tmp_path / "r.html").read_text(), (tmp_path / "t.csv").read_text()):
        assert "shop" in text
        assert not any(secret in text for secret in ("hunter2", "4111-secret", "DATABASE"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("marks.produced=^produced", "needs a group"),
        ("faults=[{kind: program_crash, target: shopp, when: {ack: 1}}]", "Did you mean shop"),
        ("faults=[{kind: program_crash, when: {ack: 1, publish: 1}}]", "it takes one event"),
        ("faults=[{kind: queue_deleted, target: order, when: {publish: 1}}]", "no program declared a queue 'order'"),
        ("programs.shop.command=[./missing]", "cannot start ./missing"),
        ("expect.programs.shopp.starts=1", "Did you mean shop"),
    ],
)
def test_a_mistake_is_named(tmp_path, change, message):
    done = launch("test", saved(tmp_path, shop()), "--set", change)
    assert (done.returncode, message in done.stderr.replace("'shop'?", "shop?")) == (2, True), done.stderr
