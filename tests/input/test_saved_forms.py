"""Files as people save or type them give the result of a clean one, or a message with the cause and the line."""

import json
from pathlib import Path

import pytest

import brokersim

NBSP = "\u00a0"
SCENARIO = """\
name: café
queues:
  - name: größe
    arguments: {x-max-length: 1000}
bindings:
  - {source: amq.topic, destination: größe, routing_key: "order.#"}
publishers:
  - name: api
    exchange: amq.topic
    routing_key: order.new
    count: 1000
    rate: 2000/s
    size: 1024
    persistent: true
    retry: false
consumers:
  - name: worker
    queue: größe
    handler: {time: 100ms}
"""
SCRIPT = """\
steps:
  - {op: queue.declare, queue: q, arguments: {x-max-length: 1000}}
  - {op: basic.publish, routing_key: q, body: "hello"}
  - {op: basic.get, queue: q}
"""
EXPORT = json.dumps({"queues": [{"name": "größe", "arguments": {"x-expires": 1000}}]}, indent=2, ensure_ascii=False)
SAVINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", NBSP),
    "trailing no-break spaces": lambda text: text.replace("\n", NBSP + "\n"),
    "zero-width spaces": lambda text: text.replace("\n", "\u200b\n"),
}


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    ("job", "name", "text"),
    [("run", "s.yaml", SCENARIO), ("script", "s.yaml", SCRIPT), ("audit", "d.JSON", "// exported\n" + EXPORT)],
    ids=["scenario", "script", "definitions"],
)
def test_how_a_file_is_saved_does_not_matter(command, job, name, text, saving):
    clean = command(job, write(name, text), "--json")
    assert clean.stdout.startswith("{")
    assert command(job, write(name, SAVINGS[saving](text)), "--json").stdout == clean.stdout


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *[("count: 1000", f"count: {count}") for count in ("1_000", "1e3", "1.0E+3", "+1000", "'1000'")],
        *[("100ms", time) for time in ("100 ms", f"'100{NBSP}ms'", "0.1 seconds", "100 msec", "100MS", "1e5us")],
        *[("2000/s", rate) for rate in ("2_000 / s", "2000 msg/s", "2000 per second", "120000/minute", "2/ms")],
        *[("size: 1024", f"size: {size}") for size in ("1KiB", "1Ki", "1.024kb", "1024 bytes")],
        *[("true", flag) for flag in ("True", "yes", "ON")],
        *[("false", flag) for flag in ("False", "no", "None")],
        ("x-max-length: 1000", "x-max-length: 1e3"),
        ("{time: 100ms}", "{<<: &slow {time: 100ms}}  # as measured"),
        ("name: café", "%YAML 1.2\n---\n---\nname: café"),
    ],
)
def test_how_a_value_is_typed_does_not_matter(tmp_path, clean, typed):
    def result(text):
        return brokersim.load(write(tmp_path / "s.yaml", text)).run().to_json()

    assert result(SCENARIO.replace(clean, typed)) == result(SCENARIO)


@pytest.mark.parametrize(
    ("clean", "typed", "line", "cause"),
    [
        ("100ms", "100", 19, "a time with a unit"),
        ("2000/s", "2000", 12, "a rate with a unit"),
        ('"order.#"', "#", 6, "starts with # needs quotes"),
        ('"order.#"', "#.new", 6, "starts with # needs quotes"),
        ('"order.#"', "*.new", 6, "starts with * needs quotes"),
        ('"order.#"', "*", 6, "starts with * needs quotes"),
        ("order.new", "#", 10, "starts with #"),
        ("order.new", "!new", 10, "starts with ! needs quotes"),
        ("order.new", "“order.new”", 10, "curly quotes"),
        ("order.new", '"order.new', 10, "quote is not closed"),
        ("order.new", "{{ key }}", 10, "placeholder"),
        ("size: 1024", "count: 5", 13, "duplicate key 'count', first given on line 11"),
        ("count: 1000", "count: 1.000", 11, "without a point"),
        ("size: 1024", "size: 1.024", 13, "without a point"),
        ("x-max-length: 1000", "x-max-length: 1.000", 4, "without a point"),
        ("x-max-length: 1000", "x-max-length: 1,000", 4, "a comma ends the value"),
        ("x-max-length: 1000", "x-max-length:1000", 4, "a colon and a space"),
        ("    count", "\tcount", 11, "not with tabs"),
        ("name: café", "```yaml\nname: café", 1, "Markdown"),
        ("consumers:", "---\n---\nconsumers:", 17, "a second document"),
    ],
)
def test_an_ambiguous_form_is_refused_with_its_cause_and_line(refusal, clean, typed, line, cause):
    message = refusal("run", write("s.yaml", SCENARIO.replace(clean, typed)))
    assert f"s.yaml:{line}: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("1000,", "comma before a closing bracket"), ("NaN", "no NaN"), ("True", "true, false"), ("'a'", "double quotes")],
)
def test_slips_in_json_are_named(refusal, typed, cause):
    assert cause in refusal("audit", write("d.json", EXPORT.replace("1000", typed)))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_read_in_every_kind_of_file(command, encoding):
    files = {"s.yaml": SCENARIO.replace("2000/s", "{file: t.csv}"), "t.csv": "time\n0\n1\n", "d.json": EXPORT}
    jobs = [("run", "s.yaml", "--json"), ("audit", "d.json", "--json")]
    for name, text in files.items():
        write(name, text)
    plain = [json.loads(command(*job).stdout) for job in jobs]
    for name, text in files.items():
        Path(name).write_text("\ufeff" + text, encoding, newline="\r\n")
    assert [json.loads(command(*job).stdout) for job in jobs] == plain


@pytest.mark.parametrize(
    "key", ["007", "1.10", "1e3", "1_000", "no", "True", "0x1F", "12:30", "!a", "&a", "@a", "-", "a #b"]
)
def test_a_routing_key_stays_as_it_was_typed(command, key):
    write("s.yaml", SCENARIO.replace("order.#", key))
    done = command("run", "s.yaml", "--json", "--set", f"publishers.api.routing_key = {key}")
    assert json.loads(done.stdout)["messages"]["processed"] == 1000


def test_quoted_text_and_padded_numbers_stay_as_they_are(command):
    write("s.yaml", SCRIPT.replace('"hello"', f'"a{NBSP}b", properties: {{headers: {{zip: 01234, n: 1234}}}}'))
    message = json.loads(command("script", "s.yaml", "--json").stdout)["steps"][2]["frames"][0]
    assert (message["body"], message["properties"]["headers"]) == (f"a{NBSP}b", {"zip": "01234", "n": 1234})


def test_options_refuse_what_they_would_misread(refusal):
    write("s.yaml", SCENARIO)
    assert "a comma separates values" in refusal("sweep", "s.yaml", "--vary", "publishers.api.count=500,1,000")
    assert "there is no '9999" in refusal("run", "s.yaml", "--set", f"publishers[{'9' * 30}].count=1")
    assert "found a mapping" in refusal("run", "s.yaml", "--set", "publishers.api.persistent.x=1")
    assert "Did you mean 'retry'?" in refusal("run", "s.yaml", "--set", "publishers.api.retyr=null")
    assert "names nothing" in refusal("run", "s.yaml", "--set", "faults=[{kind: black_hole, at: 1s, target: []}]")


def test_removing_what_is_not_there_changes_nothing(tmp_path):
    scenario = brokersim.load(write(tmp_path / "s.yaml", SCENARIO))
    for path in ("publishers.api.retry.max_attempts", "consumers.worker.handler.retry.jitter"):
        assert scenario.set(path, None).to_dict() == scenario.to_dict()


def test_a_watermark_may_be_larger_than_a_message(command):
    job = "run", write("s.yaml", SCENARIO), "--set", "publishers.api.size=10MB", "--set", "publishers.api.rate=20/s"
    blocked, free = (
        json.loads(command(*job, "--json", "--set", f"broker.memory_alarm.bytes={size}").stdout)["publishers"]["api"]
        for size in ("3GiB", "100GiB")
    )
    assert blocked["throughput"] < 0.9 * free["throughput"]


def test_the_headings_of_timings_may_be_typed_as_words(command):
    header, *rows = (Path(__file__).parents[2] / "notebooks/data/timings.csv").read_text().splitlines(keepends=True)
    typed = header.replace("p50_ms,", "P50 (ms),").replace("_", " ").title()
    clean, other = (
        command("calibrate", write("t.csv", "".join([first, rows[0]])), "--check", "--json")
        for first in (header, typed)
    )
    assert (other.returncode, other.stdout) == (0, clean.stdout)


def arrivals_in(text):
    """The options that run the scenario on these arrivals."""
    write("s.yaml", SCENARIO.replace("2000/s", "{file: times.csv}"))
    write("times.csv", text)
    return "run", "s.yaml", "--json"


@pytest.mark.parametrize(
    "text",
    [
        "0\n0.5\n1500.25\n",
        "\ufeffArrivals of one day\r\nExported by the shop\r\n\r\nZeit\r\n0\r\n0,5\r\n1.500,25\r\n",
        "Arrivals\n\nuser,Time,host\na,0,10.100.200.123\nb,0.5,10.100.200.124\nc,1500.250,10.100.200.125\n",
        'sep=;\nid;time (s);note\n1;0;"a;b"\n2;0,5;\n3;1500,25\n',
        "time_ms\tuser\n1700000000000\ta\n1700000000500\tb\n1700001500250\tc\n",
        "# time_ms\n0\n5e2\n1500250\n",
        "Ankunft [ms]\n0\n500\n1500250\n",
        'time\n0\n500 ms\n"1,500.25"\n',
    ],
)
def test_arrivals_are_read_from_any_sheet(command, text):
    job = arrivals_in(text)
    listed = command(*job, "--set", "publishers.api.rate={at: [0s, 0.5s, 1500.25s]}")
    assert json.loads(command(*job).stdout)["consumers"] == json.loads(listed.stdout)["consumers"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,10\n1,20\n", "times.csv:1: this could be one column or several"),
        ("when,size\n0,10\n", "times.csv:2: this could be one column or several"),
        ("time,timestamp\n0,1\n", "times.csv:1: 'time' or 'timestamp'"),
        ("time\n1,500\n", "times.csv:2: time: '1,500' is ambiguous"),
        ("time,user\n0,a\n,b\n", "times.csv:3: time: expected seconds"),
        ("time,user\n0,a\n#DIV/0!,b\n", "times.csv:3: "),
        ("time\n01/05/2024 10:00\n", "times.csv:2: time: expected seconds"),
        ("20240501100000\n", "times.csv:1: '20240501100000' is neither"),
        ("0\n1700000000\n", "times.csv:2: this is more than 3650 days"),
    ],
)
def test_ambiguous_arrivals_are_refused(refusal, text, expected):
    assert expected in refusal(*arrivals_in(text))


@pytest.mark.parametrize("saving", ["bom", "crlf", "cr"])
def test_a_baseline_survives_an_editor(command, saving):
    assert command("audit", write("d.json", EXPORT), "--fail-on", "low").returncode == 1
    command("audit", "d.json", "--write-baseline", "known.txt")
    write("known.txt", SAVINGS[saving](Path("known.txt").read_text()))
    assert command("audit", "d.json", "--fail-on", "low", "--baseline", "known.txt").returncode == 0


def test_escapes_in_properties_are_letters(command):
    write("app.properties", r"spring.rabbitmq.virtual-host=caf\u00e9\ud83d\udc07\:1")
    client = "{name: c, queue: q, client: spring-boot-3, spring_config: app.properties}"
    write("s.yaml", f"queues: [{{name: q, vhost: 'café🐇:1'}}]\nconsumers: [{client}]\n")
    assert list(json.loads(command("run", "s.yaml", "--json").stdout)["queues"]) == ["café🐇:1/q"]


def test_a_no_break_space_that_spring_would_misread_is_refused(refusal):
    write("application.yml", f"spring:\n{NBSP * 2}rabbitmq.listener.simple.prefetch: 7\n")
    write("s.yaml", SCENARIO + "    client: spring-boot-3\n    spring_config: application.yml\n")
    assert "application.yml:2: there is a no-break space" in refusal("run", "s.yaml")
