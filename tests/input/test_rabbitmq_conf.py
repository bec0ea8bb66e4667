"""`broker.config` reads a rabbitmq.conf as the node would."""

import json
import pickle

import pytest
from command import launch

import brokersim

SCENARIO = """
broker: {config: rabbitmq.conf}
queues: [{name: jobs}]
publishers: [{name: api, routing_key: jobs, count: 5, size: 2000}]
consumers: [{name: worker, queue: jobs}]
"""


@pytest.fixture
def brokersim_with(tmp_path):
    def call(conf, *arguments):
        (tmp_path / "rabbitmq.conf").write_bytes(conf.encode())
        (tmp_path / "scenario.yaml").write_text(SCENARIO)
        return launch(arguments[0], tmp_path / "scenario.yaml", "--json", *arguments[1:])

    return call


def shown(done):
    return {row["path"]: (row["value"], row["where"]) for row in json.loads(done.stdout)["settings"]}


@pytest.mark.parametrize(
    ("lines", "limit"),
    [
        ("{0}.absolute = 1024MB", 1_024_000_000),
        ("{0}.absolute = 1024MiB", 1 << 30),
        ("{0}.absolute = 2Gi", 2 << 30),
        ("{0}.absolute = 2G", 2_000_000_000),
        ("\ufeff# sizes\r\n\t{0}.absolute=300000000 # bytes\r\n", 300_000_000),
        ("{0}.absolute = '1GB' # quoted", 10**9),
        ("{0}.absolute = 1GB\n{0}.absolute = 2GB", 2 * 10**9),
        ("{0}.relative = 0.1\n{0}.absolute = 1GB\n{0}.relative = 0.2", 10**9),
        ("{0}.relative = 0.5\ntotal_memory_available_override_value = 4GB", 2 * 10**9),
        ("{0}.absolute = 8GB\ntotal_memory_available_override_value = 4GB", 4 * 10**9),
        ("{0}.absolute = $(disk_free_limit.absolute)\ndisk_free_limit.absolute = 3GB", 3 * 10**9),
        ("product.name = '''\n{0}.absolute = 1GB\n'''", None),
    ],
)
def test_the_watermark_is_what_the_node_would_take(brokersim_with, lines, limit):
    done = brokersim_with(lines.format("vm_memory_high_watermark"), "run")
    assert json.loads(done.stdout)["resources"]["memory"]["alarm_above_bytes"] == limit


def test_settings_are_applied_and_shown_with_their_lines(brokersim_with):
    conf = "consumer_timeout = 900000\nheartbeat = 10\ndefault_queue_type = quorum\nmax_message_size = 1000\n"
    rows = shown(brokersim_with(conf, "show"))
    assert rows["broker.consumer_timeout"] == ("900000ms", "rabbitmq.conf:1")
    assert rows["publishers.api.heartbeat"][0] == "10s"
    assert rows["queues.jobs.type"] == ("quorum", "rabbitmq.conf:3")
    assert json.loads(brokersim_with(conf, "run").stdout)["messages"]["processed"] == 0


def test_the_scenario_wins_even_over_the_other_form_of_a_limit(brokersim_with):
    conf = "vm_memory_high_watermark.absolute = $(WATERMARK)"
    done = brokersim_with(
        conf, "run", "--set", "broker.memory=1GB", "--set", "broker.memory_high_watermark_relative=0.5"
    )
    assert json.loads(done.stdout)["resources"]["memory"]["alarm_above_bytes"] == 500_000_000


def test_includes_are_read_in_place_and_conf_d_last(brokersim_with, tmp_path):
    (tmp_path / "conf.d").mkdir()
    (tmp_path / "conf.d/20-late.conf").write_text("heartbeat = 20")
    (tmp_path / "conf.d/10-early.conf").write_text("heartbeat = 10")
    (tmp_path / "more.inc").write_text("net_ticktime = 1\nconsumer_timeout = 1000")
    rows = shown(brokersim_with("heartbeat = 5\ninclude *.inc\nnet_ticktime = 2", "show"))
    assert [rows[f"broker.{key}"][1] for key in ("heartbeat", "net_ticktime", "consumer_timeout")] == [
        "conf.d/20-late.conf:1",
        "rabbitmq.conf:3",
        "more.inc:2",
    ]


def test_what_is_not_applied_is_named_unless_it_cannot_matter(brokersim_with):
    named = ["cluster_partition_handling", "channel_max", "default_policies.operator.a.max_length", "hartbeat"]
    conf = "".join(f"{key} = 5\n" for key in [*named, "log.console.level"]) + "include gone/*.conf"
    notes = " ".join(json.loads(brokersim_with(conf, "run").stdout)["notes"])
    assert [key for key in [*named, "gone/*.conf"] if f"{key} (rabbitmq.conf:" not in notes] == []
    assert "log.console" not in notes


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("disk_free_limit.absolute = 1.5GB", "whole number"),
        ("consumer_timeout = 30min", "milliseconds"),
        ('heartbeat = "10"', "seconds"),
        ("heartbeat = $(HEARTBEAT)", "broker.heartbeat"),
        ("heartbeat = $(default_pass)", "broker.heartbeat"),
        ("default_pass: hunter2", "key = value"),
        ("[{rabbit, []}].", "Erlang"),
        ("include rabbitmq.conf", "including itself"),
    ],
)
def test_a_line_that_cannot_be_read_is_refused_with_its_place(brokersim_with, line, complaint):
    done = brokersim_with(f"default_pass = hunter2\n{line}\n", "run")
    assert (done.returncode, "rabbitmq.conf:2" in done.stderr, complaint in done.stderr) == (2, True, True)
    assert "hunter2" not in done.stderr


def test_a_scenario_keeps_the_settings_and_no_secret(brokersim_with, tmp_path):
    done = brokersim_with("default_pass = hunter2\nsome.plugin.token = hunter2\nheartbeat = 7", "show")
    kept = pickle.dumps(brokersim.load(tmp_path / "scenario.yaml"))
    (tmp_path / "rabbitmq.conf").unlink()
    assert b"hunter2" not in kept + done.stdout.encode()
    assert "rabbitmq.conf:3" in str(pickle.loads(kept).show())
