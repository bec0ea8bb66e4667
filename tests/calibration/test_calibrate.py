import json
import shutil

import pytest
from command import launch
from matplotlib.figure import Figure

import brokersim

HEADER = "role,queue,strategy,n,size_bytes,measured_rtt_ms,msgs_per_s,p50_ms\n"
# A broker with a slow disk: a flush takes about 3 ms.
ROWS = """\
publish,quorum,single,1,100,0.2,305.5,3.25
publish,quorum,single,1,1024,1.2,232.1,4.28
publish,quorum,single,1,100,2.2,189.4,5.26
publish,quorum,async,10,100,0.2,1640.2,6.07
publish,quorum,transaction,5,100,0.2,1480.7,3.35
"""
SCENARIO = """\
broker: {profile: mine.json}
network: {rtt: 1ms}
queues: [{name: q, arguments: {x-queue-type: quorum}}]
publishers: [{name: p, routing_key: q, count: 200, size: 100, confirm: {strategy: single}}]
"""


@pytest.fixture
def timings(tmp_path):
    path = tmp_path / "timings.csv"
    path.write_text(HEADER + ROWS)
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """The folder with ROWS and their profile, and what `--json` printed."""
    folder = tmp_path_factory.mktemp("fitted")
    (folder / "timings.csv").write_text(HEADER + ROWS)
    done = launch("calibrate", folder / "timings.csv", "--out", folder / "mine.json", "--json")
    return folder, json.loads(done.stdout)


@pytest.fixture
def scenario(fitted, tmp_path):
    shutil.copy(fitted[0] / "mine.json", tmp_path)
    path = tmp_path / "scenario.yaml"
    path.write_text(SCENARIO)
    return path


def test_five_rows_determine_the_flush_and_leave_the_rest(fitted, tmp_path):
    calibration = brokersim.calibrate(fitted[0] / "timings.csv")
    report = calibration.to_dict()
    assert report == fitted[1]
    calibration.save(tmp_path / "saved.json")
    assert (tmp_path / "saved.json").read_text() == (fitted[0] / "mine.json").read_text()
    flush = report["parameters"]["quorum_flush"]
    assert flush["value"] == pytest.approx(3000, rel=0.05)
    assert 0 < flush["standard_error"] < 300
    for name in ("persistent_flush", "quorum_per_kib", "parallelism"):
        parameter = report["parameters"][name]
        assert (parameter["determined"], parameter["value"]) == (False, parameter["default"])
    assert report["error"]["throughput"]["median"] < 0.05
    assert "undetermined" in repr(calibration)
    assert calibration.to_frame().loc[2, "throughput.measured"] == 305.5
    assert calibration.plot(Figure().add_subplot()).collections[-1].get_offsets().shape == (5, 2)


def test_cross_validation_does_not_see_the_row_that_it_predicts(timings):
    timings.write_text(HEADER + ROWS + "publish,classic_persistent,single,1,100,0.2,100,10\n")
    calibration = brokersim.calibrate(timings)
    assert calibration.to_dict()["parameters"]["persistent_flush"]["value"] > 5000
    assert calibration.to_frame().loc[7, "throughput.error"] > 5


def test_a_run_uses_the_profile_and_says_so(scenario):
    result = brokersim.load(scenario).run().to_dict()
    assert result["publishers"]["p"]["throughput"] == pytest.approx(246, rel=0.05)
    assert (result["profile"]["name"], result["profile"]["built_in"]) == ("mine.json", False)
    assert result["profile"]["outside_fitted_range"] == []
    built_in = brokersim.load(scenario).set("broker.profile", None).run()
    assert built_in.to_dict()["profile"]["built_in"]
    assert "built-in profile" in repr(built_in)


def test_a_run_says_how_it_is_outside_the_fitted_range(scenario):
    changes = ["network.rtt=30ms", "queues.q.arguments={}", "publishers.p.size=64KiB"]
    text = launch("run", scenario, *(f"--set={change}" for change in changes)).stdout
    for phrase in ("a round trip of 30 ms (fitted up to 2.2)", "messages of 65536 B", "transient publishes (not"):
        assert phrase in " ".join(text.split())


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('"brokersim_profile": 1', '"brokersim_profile": 2', "mine.json:2: this profile has format 2"),
        ('"brokersim_profile"', '"name"', "not a timing profile"),
        ('"quorum_flush": ', '"quorum_flush": -', "quorum_flush"),
        ('"answer"', '"anser"', "answer"),
    ],
)
def test_a_bad_profile_is_refused(scenario, before, after, message):
    profile = scenario.with_name("mine.json")
    profile.write_text(profile.read_text().replace(before, after))
    done = launch("run", scenario)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ",").replace("1640,2", "1.640,2"),
        lambda text: text.replace(",", "\t").upper(),
        lambda text: text.replace("1480.7", '"1,480.7"') + ",,,,,,,\n\n",
    ],
)
def test_a_spreadsheet_saves_the_same_measurements(timings, save):
    expected = brokersim.calibrate(timings, check=True).to_dict()
    timings.write_bytes(save(HEADER + ROWS).encode())
    assert brokersim.calibrate(timings, check=True).to_dict() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS.replace("232.1", "fast"), r"timings.csv:3: msgs_per_s: expected a number.*'fast'"),
        (HEADER + ROWS.replace("232.1", "0"), "timings.csv:3: msgs_per_s"),
        (HEADER + ROWS.replace("232.1", "232,1"), "timings.csv:3: 9 cells"),
        (HEADER + ROWS.replace("async", "asinc"), "timings.csv:5: unknown strategy 'asinc'.*async"),
        (HEADER.replace("measured_rtt_ms", "rtt") + ROWS, "'measured_rtt_ms' is missing"),
        (HEADER + ROWS.split("\n", 1)[1], "at least 5 rows"),
        (HEADER.replace(",", ";") + "publish;quorum;single;1;100;1;1.234;", "'1.234' is ambiguous"),
        ("", "no header"),
    ],
)
def test_bad_measurements_are_refused_with_their_line(timings, text, message):
    timings.write_text(text)
    with pytest.raises(brokersim.InputError, match=message):
        brokersim.calibrate(timings)


def test_the_profile_never_replaces_the_measurements(timings):
    assert launch("calibrate", timings, "--out", timings).returncode == 2
    assert timings.read_text() == HEADER + ROWS


def test_a_fit_finds_the_profile_that_made_the_measurements(fitted, timings, tmp_path):
    truth = {"persistent_flush": 500, "persistent_large_flush": 250, "persistent_per_kib": 8}
    defaults = {name: parameter["default"] for name, parameter in fitted[1]["parameters"].items()}
    profile = tmp_path / "truth.json"
    profile.write_text(json.dumps(fitted[1]["profile"] | {"parameters": defaults | truth}))
    hows = ("single,1", "batch,10", "async,200")
    loads = [f"publish,classic_persistent,{how},{size},0.2" for how in hows for size in (100, 16384)]
    timings.write_text(HEADER + "".join(f"{load},4000,1\n" for load in loads))
    rows = brokersim.calibrate(timings, profile=profile, check=True).to_dict()["rows"]
    figures = [f"{row['throughput']['predicted']},{row['p50_ms']['predicted']}" for row in rows]
    timings.write_text(HEADER + "".join(f"{load},{made}\n" for load, made in zip(loads, figures, strict=True)))

    found = brokersim.calibrate(timings).to_dict()["parameters"]
    assert {name: found[name]["value"] for name in truth} == pytest.approx(truth, rel=0.1)
