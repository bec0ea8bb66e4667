"""Files of arrivals in the forms that monitoring systems and logs give."""

import csv
import json
from pathlib import Path

import pytest

SCENARIO = """
queues: [{name: jobs}]
publishers: [{name: p, routing_key: jobs, rate: {file: load.csv}}]
consumers: [{name: w, queue: jobs}]
"""


def job_for(text):
    Path("s.yaml").write_text(SCENARIO)
    Path("load.csv").write_text(text)
    return "run", "s.yaml"


def due_times(command, text):
    done = command(*job_for(text), "--trace", "trace.csv")
    assert done.returncode == 0, done.stderr
    with Path("trace.csv").open() as trace:
        rows = csv.DictReader(trace)
        return [float(row[rows.fieldnames[0]]) for row in rows if row["event"] == "produced"]


FORMS = {
    "gaps": ("interarrival_ms\n100\n250\n50\n", [0.1, 0.35, 0.4]),
    "gaps beside sizes": ("Size;Gap (s)\n900;0,5\n80;0,25\n", [0.5, 0.75]),
    "a day": ("time\n1\n3000\n4000\n80000\n", [1, 3000, 4000, 80000]),
    "iso": ("timestamp\n2026-03-01T12:00:00Z\n2026-03-01T12:00:01.5Z\n", [0, 1.5]),
    "iso in two zones": ("2026-03-01T00:00:02+01:00\n2026-02-28T17:30:00-0530\n", [0, 2]),
    "iso without zones": ("date,host\n2024-02-28 23:59,a\n2024-03-01 00:00:00,b\n", [0, 86460]),
    "unix milliseconds": ('"Time","x"\n1772366400000,1\n1772366401000,1\n', [0, 1]),
    "unix microseconds": ("ts\n1772366400000000\n1772366400000250\n", [0, 0.00025]),
    "unix nanoseconds": ("1772366400000000000\n1772366402000000000\n", [0, 2]),
    "counts": ("time,count\n0,2\n10,0\n20,4\n", [0, 5, 20, 22.5, 25, 27.5]),
    "counts with rows left out": ("minute,messages\n0,1\n1,1\n9,2\n", [0, 60, 540, 570]),
    "counts newest first": ("time,count\n4,1\n0,2\n", [0, 2, 4]),
    "a log with other numbers": ("time,shop\n0,7\n1,9\n5,7\n20,3\n", [0, 1, 5, 20]),
}


@pytest.mark.parametrize(("text", "expected"), FORMS.values(), ids=FORMS)
def test_messages_fall_due_as_recorded(command, text, expected):
    assert due_times(command, text) == pytest.approx(expected, abs=1e-6)


def test_every_counted_message_is_processed(command):
    job = job_for("timestamp,messages\n1772366400,120\n1772366460,340\n1772366520,900\n")
    assert json.loads(command(*job, "--json").stdout)["messages"]["processed"] == 1360


def test_a_recording_runs_whole_beside_an_endless_publisher(command):
    job = job_for("time\n0\n500\n")
    clients = (
        "[{name: p, routing_key: jobs, start: 100s, rate: {file: load.csv}}, {name: e, routing_key: jobs, rate: 1/s}]"
    )
    result = json.loads(command(*job, "--set", f"publishers={clients}", "--json").stdout)
    assert result["publishers"]["p"]["produced"] == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Time,orders\n0,120\n60,340\n120,900\n", "the column 'orders' could be a count"),
        ("time,rate\n0,2.5\n60,3\n", "the column 'rate' could be a count of messages, a rate or neither"),
        ("100\n250\n50\n", "could be times, gaps or counts"),
        ("0.1\n0.1\n0.1\n", "could be times, gaps or counts"),
        ("messages\n120\n340\n", "'messages' has counts"),
        ("time,count\n0,5\n", "how long its interval is"),
        ("time,count\n0,5\n1,\n", "load.csv:3: count: the count is missing"),
        ("time,count\n0,5\n1,2.5\n", "load.csv:3: count: expected a whole number"),
        ("time,count\n0,900000000\n1,1\n", "more than the limit"),
        ("time,count,messages\n0,1,2\n", "'count' or 'messages'"),
        ("time\n2026-03-01T12:00:00Z\n2026-03-01T13:00:00\n", "load.csv:3: time: expected a time in the form of"),
        ("time\n2026-02-30T12:00:00Z\n", "a date and a time that exist"),
        ("time\n12:30\n", "a date such as"),
        ("date\n46082.5\n", "a spreadsheet's number"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(refusal, text, expected):
    assert expected in refusal(*job_for(text))
