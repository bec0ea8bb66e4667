"""`diff` on two definitions files: what it flags, and what it must not."""

import json

import pytest
from audit_support import QUORUM, as_json, bind, exchange, policy, queue, shovel
from diff_support import assert_shown, diff_of, ids_in

PARKING = [exchange("dlx"), queue("parked"), bind("dlx", "parked")]


def topic(*keys):
    return [exchange("x", "topic"), queue("q"), *(bind("x", "q", key) for key in keys)]


def headers(**arguments):
    return [exchange("x", "headers"), queue("q"), bind("x", "q", **arguments)]


def chain(first, second):
    inner = exchange("inner", "topic", internal=True)
    return [*topic(), inner, bind("x", "inner", first, to="exchange"), bind("inner", "q", second)]


def limited(scope="queues", arguments=None, **definition):
    return [queue("q", **(arguments or {})), *PARKING, policy("p", "^q$", scope=scope, **definition)]


def retried(*keys):
    return [
        *(exchange("x", "topic"), queue("q", dlx="dlx"), bind("x", "q", "order.*")),
        *(exchange("dlx", "topic", internal=True), queue("parked"), *(bind("dlx", "parked", key) for key in keys)),
    ]


def moved(name="s", **value):
    return [queue("a"), queue("b"), *topic("k"), shovel(name, **{"src_queue": "a"} | value)]


def hashed(*queues):
    return [exchange("x", "x-consistent-hash"), queue("a"), queue("b"), *(bind("x", name, "1") for name in queues)]


CAUGHT = [exchange("x", "direct"), exchange("ae", internal=True), queue("strays"), bind("ae", "strays")]
WITH_ALTERNATE = [*CAUGHT, policy("p", "^x$", scope="exchanges", alternate_exchange="ae")]
DELAYED = [exchange("x", "x-delayed-message", x_delayed_type="direct"), queue("q")]
OPERATOR = {"pattern": "^q$", "apply-to": "queues", "definition": {"max-length": 5}}
ALO = {"dead_letter_exchange": "dlx", "overflow": "reject-publish"}
STREAM = [exchange("x"), queue("q", queue_type="stream")]

WORSE = {
    "binding deleted": (topic("a", "b"), topic("a"), "route-lost:/:q/x"),
    "hash to star": (topic("a.#"), topic("a.*"), "route-lost:/:q/x"),
    "hash no longer takes no word": (topic("a.#"), topic("a.*.#"), "route-lost:/:q/x"),
    "hash to a few lengths": (topic("a.#"), topic("a", "a.*", "a.*.*", "a.*.*.*"), "route-lost:/:q/x"),
    "star to the made-up word": (topic("*"), topic("example"), "route-lost:/:q/x"),
    "any to all": (headers(x_match="any", a=1, b=2), headers(x_match="all", a=1, b=2), "route-lost:/:q/x"),
    "narrowed before a second exchange": (chain("a.*", "*.b"), chain("a.c", "*.b"), "route-lost:/:q/x"),
    "narrowed in a second exchange": (chain("a.#", "#.b"), chain("a.#", "*.b"), "route-lost:/:q/inner"),
    "alternate gone": (WITH_ALTERNATE, CAUGHT, "route-lost:/:strays/x"),
    "alternate defeated": (
        WITH_ALTERNATE,
        [*WITH_ALTERNATE, exchange("void"), bind("x", "void", "k", to="exchange")],
        "route-lost:/:strays/x",
    ),
    "delayed binding deleted": ([*DELAYED, bind("x", "q", "k")], DELAYED, "route-lost:/:q/x"),
    "shard unbound": (hashed("a", "b"), hashed("a"), "route-lost:/:b/x"),
    "stream unbound": ([*STREAM, bind("x", "q")], STREAM, "route-lost:/:q/x"),
    "exchange deleted": (topic("a"), [queue("q")], "route-lost:/:q/x"),
    "queue deleted": (topic("a"), [exchange("x", "topic")], "queue-removed:/:q"),
    "dead letters narrowed": (retried("#"), retried("order.paid"), "dead-letter-route-lost:/:q"),
    "dead-letter policy shadowed": (
        limited(dead_letter_exchange="dlx"),
        [*limited(dead_letter_exchange="dlx"), policy("other", "q", 9, queue_version=2)],
        "dead-letter-route-lost:/:q",
    ),
    "dead letters to a missing name": (
        limited(dead_letter_exchange="", dead_letter_routing_key="parked"),
        limited(dead_letter_exchange="", dead_letter_routing_key="parkd"),
        "dead-letter-route-lost:/:q",
    ),
    "parking queue deleted": (
        [queue("q", dlx="", key="parked"), queue("parked")],
        [queue("q", dlx="", key="parked")],
        "dead-letter-route-lost:/:q queue-removed:/:parked",
    ),
    "ttl": (limited(message_ttl=60000), limited(message_ttl=59000), "tighter-limit:/:q/message-ttl"),
    "expires": (limited(max_length=9), limited(max_length=9, expires=60000), "tighter-limit:/:q/expires"),
    "length": (limited(max_length=100), limited(max_length=99), "tighter-limit:/:q/max-length"),
    "huge length": (limited(max_length=10**9), limited(max_length=10**8), "tighter-limit:/:q/max-length"),
    "bytes": (limited(max_length_bytes=10**7), limited(max_length_bytes=10**6), "tighter-limit:/:q/max-length-bytes"),
    "operator policy": (
        [queue("q")],
        [queue("q"), ("parameters", {"name": "cap", "component": "operator_policy", "value": OPERATOR})],
        "tighter-limit:/:q/max-length",
    ),
    "delivery limit": (
        [queue("q", **QUORUM)],
        limited(arguments=QUORUM, delivery_limit=3),
        "tighter-limit:/:q/delivery-limit",
    ),
    "consumer timeout": ([queue("q")], limited(consumer_timeout=300000), "tighter-limit:/:q/consumer-timeout"),
    "overflow": (
        limited(max_length=9, overflow="reject-publish"),
        limited(max_length=9),
        "weaker-guarantee:/:q/overflow",
    ),
    "at most once": (
        limited(arguments=QUORUM, dead_letter_strategy="at-least-once", **ALO),
        limited(arguments=QUORUM, **ALO),
        "weaker-guarantee:/:q/dead-letter-strategy",
    ),
    "classic": ([queue("q", **QUORUM)], [queue("q")], "weaker-guarantee:/:q/queue-type needs-new-queue:/:q"),
    "transient": ([queue("q")], [queue("q", durable=False)], "weaker-guarantee:/:q/durable needs-new-queue:/:q"),
    "auto-delete": (
        [queue("q")],
        [queue("q", auto_delete=True)],
        "weaker-guarantee:/:q/auto_delete needs-new-queue:/:q",
    ),
    "argument raised": ([queue("q", max_length=5)], [queue("q", max_length=9)], "needs-new-queue:/:q"),
    "policy to argument": (limited(max_length=5), [queue("q", max_length=5), *PARKING], "needs-new-queue:/:q"),
    "exchange type": ([exchange("x", "direct"), *topic("a")[1:]], topic("a"), "needs-new-exchange:/:x"),
    "made internal": (
        topic("a"),
        [exchange("x", "topic", internal=True), *topic("a")[1:]],
        "route-lost:/:q/x needs-new-exchange:/:x",
    ),
    "shovel deleted": (moved(dest_queue="b"), moved()[:-1], "shovel-route-lost:/:s"),
    "shovel key": (
        moved(dest_exchange="x", dest_exchange_key="k"),
        moved(dest_exchange="x", dest_exchange_key="j"),
        "shovel-route-lost:/:s",
    ),
    "shovel no-ack": (moved(dest_queue="b"), moved(dest_queue="b", ack_mode="no-ack"), "weaker-shovel:/:s/ack-mode"),
    "shovel on-publish": (
        moved(dest_queue="b"),
        moved(dest_queue="b", ack_mode="on-publish"),
        "weaker-shovel:/:s/ack-mode",
    ),
    "shovel stays down": (
        moved(dest_queue="b"),
        moved(dest_queue="b", reconnect_delay=0),
        "weaker-shovel:/:s/reconnect-delay",
    ),
    "policies only": (
        [policy("p", "^jobs", message_ttl=9000)],
        [policy("p", "^jobs", message_ttl=900)],
        "tighter-limit:/:jobsexample/message-ttl",
    ),
}

NOT_WORSE = {
    "reordered": (retried("#"), retried("#")[::-1]),
    "equivalent patterns": (topic("a.#"), topic("a", "a.*.#")),
    "covered binding deleted": (topic("a.#", "a.b"), topic("a.#")),
    "widened": (topic("a.*"), topic("#")),
    "all to any": (headers(x_match="all", a=1, b=2), headers(x_match="any", a=1, b=2)),
    "through a new exchange": (topic("a.b"), chain("a.*", "*.b")),
    "narrowed where nothing passed": (chain("a.*", "*.b"), chain("a.b", "*.b")),
    "dead letters narrowed to those that come": (retried("#"), retried("order.*")),
    "strays get a queue": (
        WITH_ALTERNATE,
        [*WITH_ALTERNATE, exchange("y"), queue("q"), bind("y", "q"), bind("x", "y", "k", to="exchange")],
    ),
    "shard added": (hashed("a"), hashed("a", "b")),
    "argument moved to a policy": (
        [queue("q", message_ttl=5000, dlx="dlx"), *PARKING],
        limited(message_ttl=5000, dead_letter_exchange="dlx"),
    ),
    "alternate moved to a policy": ([exchange("x", "direct", alternate_exchange="ae"), *CAUGHT[1:]], WITH_ALTERNATE),
    "type spelt out": ([queue("q")], [queue("q", queue_type="classic")]),
    "limit raised": (limited(max_length=5), limited(max_length=50)),
    "limit behind a stricter one": (
        limited(arguments={"max_length": 5}, max_length=90),
        limited(arguments={"max_length": 5}, max_length=50),
    ),
    "dead objects deleted": ([queue("q"), exchange("unbound"), policy("p", "^none$", max_length=1)], [queue("q")]),
    "policy that the type skips": ([queue("q")], limited(max_length=1, delivery_limit=1)),
    "shovel renamed": (moved(dest_queue="b"), moved("t", dest_exchange="", dest_exchange_key="b")),
}


@pytest.mark.parametrize("name", WORSE)
def test_a_regression_has_a_scenario_that_passes_before_and_fails_after(tmp_path, name):
    before, after, ids = WORSE[name]
    account = diff_of(tmp_path, before, after, "--prove", tmp_path / "proofs")
    assert ids_in(account) == ids.split()
    for regression in account["regressions"]:
        assert_shown(regression)


@pytest.mark.parametrize("name", NOT_WORSE)
def test_what_is_no_worse_fails_nothing(tmp_path, name):
    assert ids_in(diff_of(tmp_path, *NOT_WORSE[name])) == []


def test_an_upgrade_brings_the_new_defaults(tmp_path):
    versions = [{"rabbit_version": "3.13.7"}, {"rabbit_version": "4.2.5"}]
    account = diff_of(tmp_path, [queue("q", **QUORUM)], [queue("q", **QUORUM)], "--prove", tmp_path, tops=versions)
    assert ids_in(account) == ["tighter-limit:/:broker/max_message_size", "tighter-limit:/:q/delivery-limit"]
    for regression in account["regressions"]:
        assert_shown(regression)


def test_a_classic_queue_that_fsyncs_is_still_a_single_copy(tmp_path):
    tops = [{"rabbit_version": "3.13.7"}] * 2
    account = diff_of(tmp_path, [queue("q", **QUORUM)], [queue("q")], "--prove", tmp_path, tops=tops)
    assert_shown(account["regressions"][0])


def test_a_default_queue_type_counts(tmp_path):
    tops = [{"vhosts": [{"name": "/", "metadata": {"default_queue_type": kind}}]} for kind in ("quorum", "classic")]
    assert "weaker-guarantee:/:q/queue-type" in ids_in(diff_of(tmp_path, [queue("q")], [queue("q")], tops=tops))


@pytest.mark.parametrize(
    "added", [bind("x", "missing"), queue("r", message_ttl="5"), policy("p", "q", max_lenght=5)], ids=lambda it: it[0]
)
def test_what_stops_an_import_is_a_regression_only_when_it_is_new(tmp_path, added):
    (regression,) = diff_of(tmp_path, topic(), [*topic(), added])["regressions"]
    assert regression["rule"] == "import-refused"
    assert regression["line"] > 1
    assert ids_in(diff_of(tmp_path, [*topic(), added], [*topic("a"), added])) == []


@pytest.mark.parametrize("name", ["a", "z"])
def test_a_new_tie_of_policies_is_judged_by_its_worse_outcome(tmp_path, name):
    before = limited(dead_letter_exchange="dlx")
    account = diff_of(tmp_path, before, [*before, policy(name, "^q$", queue_version=2)], "--prove", tmp_path / "proofs")
    assert ids_in(account) == ["dead-letter-route-lost:/:q"]
    assert_shown(account["regressions"][0])


def test_a_tie_that_was_there_or_does_no_harm_is_no_regression(tmp_path):
    start = limited(dead_letter_exchange="dlx", max_length=10)
    before, after = ([*start, policy(name, "^q$", queue_version=2)] for name in "yz")
    assert ids_in(diff_of(tmp_path, before, after)) == []
    assert (
        ids_in(diff_of(tmp_path, start, [*start, policy("z", "^q$", dead_letter_exchange="dlx", max_length=20)])) == []
    )


@pytest.mark.parametrize("durable", [True, False])
def test_a_queue_is_gone_although_an_export_of_rabbitmqctl_keeps_its_binding(tmp_path, durable):
    export = {
        "rabbit_version": "4.2.5",
        "vhosts": [{"name": "/", "limits": []}],
        "bindings": [{"vhost": "/", "source": "amq.topic", "destination": "q", "destination_type": "queue"}],
    }
    for name, queues in (
        ("before", [{"vhost": "/", "name": "q", "type": "classic", "durable": durable}]),
        ("after", []),
    ):
        (tmp_path / name).write_text(json.dumps(export | {"queues": queues}))
    account = as_json("diff", tmp_path / "before", tmp_path / "after", "--prove", tmp_path / "proofs")
    assert ids_in(account) == ["queue-removed:/:q"]
    assert_shown(account["regressions"][0])


def test_an_argument_that_the_import_refuses_does_not_count_as_removed(tmp_path):
    account = diff_of(tmp_path, [queue("q", max_priority=10)], [queue("q", max_priority=10, **QUORUM)])
    assert ids_in(account) == ["import-refused:/:q", "tighter-limit:/:q/delivery-limit", "needs-new-queue:/:q"]
    assert "to none" not in str(account["regressions"])
