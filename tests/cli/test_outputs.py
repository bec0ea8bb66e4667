"""Output files appear whole or not at all, and never in place of an input or of each other."""

import contextlib
import io
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from command import launch

import brokersim

TESTS = Path(__file__).parents[1]
FILES = {
    "s.yaml": """\
definitions: export.json
broker: {profile: profile.json}
publishers:
  - {name: p, routing_key: q, count: 20, rate: {file: arrivals.csv}}
consumers:
  - {name: c, queue: q, client: spring-boot-3, spring_config: application.yml}
""",
    "export.json": '{"queues": [{"name": "q", "vhost": "/", "durable": true, "arguments": {"x-message-ttl": 5000}}]}',
    "other.json": '{"queues": [{"name": "q", "vhost": "/", "durable": true}]}',
    "arrivals.csv": "".join(f"{number / 100}\n" for number in range(20)),
    "application.yml": "spring.rabbitmq.listener.simple.prefetch: 5\n",
    "application-live.yml": "spring.rabbitmq.listener.simple.prefetch: 50\n",
    "accepted.txt": "",
    "timings.csv": "queue,strategy,n,size_bytes,measured_rtt_ms,msgs_per_s\n"
    + "".join(f"classic_transient,single,1,100,{rtt},{990 / rtt}\n" for rtt in (10, 20, 30, 40, 50)),
}
NAMED_BY_THE_SCENARIO = ["export.json", "profile.json", "arrivals.csv", "application.yml", "application-live.yml"]
# Each is followed by the name of the file.
ON_THE_SCENARIO = [
    "run s.yaml --trace",
    "run s.yaml --report",
    "compare s.yaml --strategies none --report",
    "explain s.yaml p/1 --report",
    "sweep s.yaml --seeds 1 --csv",
    "hunt s.yaml --kinds broker_kill --budget 20 --out",
    "audit s.yaml --write-baseline",
]
WRITERS = [
    *(line for line in ON_THE_SCENARIO if "--report" not in line),
    "calibrate timings.csv --out",
    "init export.json --out",
    "examples orders --out",
]


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    shutil.copy(TESTS / "formats/1/profile.json", tmp_path)


def command(line, **options):
    return launch(*shlex.split(line), timeout=60, **options)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(line, message, **options):
    before = contents()
    done = command(line, **options)
    assert done.returncode == 2
    assert message in done.stderr
    assert contents() == before
    return done


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


@pytest.mark.parametrize("line", ON_THE_SCENARIO)
def test_no_file_of_a_scenario_is_written_over(line):
    Path("soft").symlink_to("export.json")
    Path("hard").hardlink_to("s.yaml")
    for name in ["s.yaml", "soft", "hard", *NAMED_BY_THE_SCENARIO]:
        assert_refused(f"{line} {name}", f"cannot write {name}: it is an input")


@pytest.mark.parametrize(
    "line",
    [
        "run s.yaml --set definitions=other.json --trace other.json",
        "run s.yaml --set definitions=other.json --trace export.json",
        "sweep s.yaml --vary definitions=export.json,other.json --vary duration=1s,2s --csv other.json",
        "sweep s.yaml --vary definitions=export.json,timings.csv --report timings.csv",
        "audit export.json --baseline accepted.txt --write-baseline accepted.txt",
        "calibrate timings.csv --out timings.csv",
        "calibrate timings.csv --profile profile.json --out profile.json",
        "init export.json --out ./export.json",
    ],
)
def test_no_other_input_is_written_over(line):
    assert_refused(line, "it is an input")


def test_a_directory_of_findings_spares_the_scenario_in_it():
    shutil.copy("s.yaml", "breach-1.yaml")
    assert assert_refused("hunt breach-1.yaml --out .", "it is an input").stdout == ""


@pytest.mark.parametrize("line", ["run s.yaml --trace", "sweep s.yaml --csv"])
def test_two_outputs_do_not_share_a_file(line):
    Path("soft").symlink_to("new")
    Path("hard").hardlink_to("accepted.txt")
    for first, second in [("new", "./new"), ("new", "soft"), ("accepted.txt", "hard"), ("/dev/stdout", "/dev/fd/1")]:
        assert_refused(f"{line} {first} --report {second}", "and --report name the same file")
    assert_refused(f"{line} /dev/stdout --json", "both go to standard output")


def test_a_baseline_does_not_replace_a_proof():
    command("audit export.json --prove proofs")
    proof = next(Path("proofs").iterdir())
    assert_refused(f"audit export.json --prove proofs --write-baseline {proof}", "name the same file")


@pytest.mark.parametrize("line", [*WRITERS, "run s.yaml --report"])
def test_a_full_disk_is_an_error_and_keeps_the_old_file(line):
    # A starter replaces only an empty file.
    Path("out").write_text("" if line.startswith(("init", "examples")) else "old")
    assert_refused(f"{line} out", "cannot write out: File too large", preexec_fn=limit_file_size)
    assert_refused(f"{line} /dev/full", "cannot write /dev/full: No space left on device")


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent/out", "No such file"), (".", "Is a directory"), ("''", "needs the name of a file"), ("loop", "levels")],
)
def test_a_hopeless_name_is_refused_before_the_work(name, message):
    Path("loop").symlink_to("loop")
    assert assert_refused(f"run s.yaml --report {name}", message).stdout == ""


def test_a_closed_pipe_is_an_error_for_a_file():
    reader, writer = os.pipe()
    os.close(reader)
    assert_refused("run s.yaml --trace /dev/stdout", "Broken pipe", stdout=writer)
    os.close(writer)


@pytest.mark.parametrize("line", WRITERS)
def test_standard_output_and_a_fifo_get_the_file_alone(line):
    command(f"{line} out")
    expected = Path("out").read_text()
    os.mkfifo("fifo")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("fifo").read_text)
        command(f"{line} fifo")
    # A scenario that goes to a pipe may be saved anywhere, so its paths are absolute, and its lines break elsewhere.
    for text in (read.result(), command(f"{line} /dev/stdout").stdout):
        assert re.findall(r"[\w./]+", text.replace(f"{Path.cwd()}/", "")) == re.findall(r"[\w./]+", expected)
    assert Path("fifo").is_fifo()


def test_the_summary_makes_way_for_a_file_on_standard_output():
    done = command("run s.yaml --trace /dev/stdout")
    assert (pd.read_csv(io.StringIO(done.stdout))["event"] == "processed").sum() == 20
    assert done.stderr == command("run s.yaml").stdout
    assert command("explain s.yaml p/1 --report /dev/stdout").stdout.endswith("</html>\n")


def test_standard_output_is_appended_to_if_the_shell_says_so():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        command("init --out /dev/stdout", stdout=log)
    assert Path("log").read_text() == "earlier\n" + command("init").stdout


@pytest.mark.parametrize("exists", [False, True])
def test_a_link_stays_a_link_and_a_private_file_private(exists):
    target = Path("x" * 255)
    Path("link").symlink_to(target)
    if exists:
        target.touch(0o600)
    assert command("init --out link", umask=0o022).returncode == 0
    assert Path("link").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == (command("init").stdout, 0o600 if exists else 0o644)


def is_writing():
    with contextlib.suppress(FileNotFoundError):
        return any(draft.stat().st_size for draft in Path().glob("*.partial"))


def interrupt_while_writing(arguments, interrupt):
    """Returns the exit status and what it printed on standard error."""
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as child:
        try:
            while child.poll() is None and not is_writing():
                time.sleep(0.005)
            child.send_signal(interrupt)
            return child.wait(60), child.stderr.read()
        finally:
            child.kill()


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_draft(interrupt):
    Path("out").write_text("old")
    before = contents()
    endless = "run s.yaml --set publishers.p.rate=1000/s --set publishers.p.count=null --set duration=1h --trace out"
    assert interrupt_while_writing(["brokersim", *endless.split()], interrupt) == (130, "brokersim: interrupted\n")
    assert contents() == before


def test_sigterm_leaves_no_draft_of_python_behind():
    # What every `save` calls. With this much text, it is nearly always in the middle of a file.
    program = "import brokersim\ntext = 'x' * 10**8\nwhile True: brokersim._core.write_file('out', text, [])"
    assert interrupt_while_writing([sys.executable, "-c", program], signal.SIGTERM) == (-signal.SIGTERM, "")
    assert not list(Path().glob("*.partial"))


def test_python_writes_over_no_input():
    scenario = brokersim.load("s.yaml").set("seed", 2)
    result = scenario.run()
    sweep = scenario.sweep({"definitions": ["export.json", "other.json"]}, seeds=1)
    found = scenario.hunt(kinds="broker_kill", budget=20).findings[0].scenario
    attempts = [
        (sweep.save_csv, "other.json"),
        (result.explain("p/1").save_report, "s.yaml"),
        (brokersim.calibrate("timings.csv").save, "timings.csv"),
    ]
    for save in (scenario.save, found.save, sweep.save_csv):
        attempts += [(save, name) for name in ["s.yaml", *NAMED_BY_THE_SCENARIO]]
    before = contents()
    for save, name in attempts:
        with pytest.raises(brokersim.InputError, match="it is an input"):
            save(name)
    assert contents() == before


def test_python_reports_a_full_disk_and_writes_to_a_fifo_that_it_reads_itself():
    scenario = brokersim.load("s.yaml")
    with pytest.raises(brokersim.InputError, match="No space left on device"):
        scenario.save("/dev/full")
    os.mkfifo("fifo")
    with ThreadPoolExecutor() as pool:
        pool.submit(scenario.save, "fifo")
        assert "routing_key: q" in Path("fifo").read_text()


@pytest.mark.parametrize("line", ["init", "init export.json", "examples orders"])
def test_a_starter_that_was_edited_is_kept(line):
    assert [command(f"{line} --out mine.yaml").returncode for _ in range(2)] == [0, 0]
    Path("mine.yaml").write_text(Path("mine.yaml").read_text() + "seed: 2\n")
    assert_refused(f"{line} --out mine.yaml", "cannot write mine.yaml: it exists")
