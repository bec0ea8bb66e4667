"""What the wire and the marks show of real programs' messages, as docs/testing.md describes it."""

import pytest
from snippets import biller, counts, objections, program, result_of, scenario, service, shop

import brokersim

RESET = {"kind": "connection_reset", "target": "shop", "when": {"publish": 3}}


def test_an_id_in_the_body_is_enough_and_the_trace_has_the_whole_life():
    result = scenario(shop(), biller()).test(explain="o-2")
    assert counts(result.to_dict(), "produced", "processed", "acked", "confirmed") == (5, 5, 0, 5)
    assert result.to_dict()["evidence"] == "marks"
    life = result.trace.query("number == 3")
    assert set(life.event) == {"produced", "sent", "routed", "enqueued", "confirmed", "delivered", "processed", "acked"}
    assert "The handler of 'biller' finishes it." in str(result.explain("o-2"))
    result.check()


def test_without_marks_it_says_acked_and_never_processed():
    result = scenario(shop(), biller(), marks=None).test(explain="shop/1")
    assert counts(result.to_dict(), "produced", "processed", "acked") == (5, 0, 5)
    assert "as far as the wire shows" in str(result).splitlines()[0]
    assert "processed" not in str(result).replace("marks.processed", "")
    assert "processed" not in set(result.trace.event)
    assert list(result.fates.fate) == ["acked"]


def test_equal_bodies_are_separate_messages_so_one_loss_shows():
    hello = program("shop", "channel.confirm_delivery()\nfor _ in range(5): publish('hello')")
    result = result_of(hello, marks=None, faults=[RESET], expect={"programs.shop.exit_status": 1})
    assert counts(result, "produced", "parked", "lost") == (3, 2, 1)


def test_a_mark_may_follow_its_publish():
    late = program("shop", "channel.confirm_delivery()\nfor n in range(5): publish(str(n)); print('produced', n)")
    assert counts(result_of(late), "produced", "parked", "lost") == (5, 5, 0)


def test_what_is_never_published_is_lost_unless_the_program_owns_up():
    code = "print('produced a'); publish('a'); print('produced b'); print('produced c'); print('failed c')"
    result = result_of(program("shop", code), marks={"produced": "^produced (.)", "failed": "^failed (.)"})
    assert (result["lost_by_cause"], result["failed_by_cause"]) == ({"never_published": 1}, {"never_published": 1})


def test_marks_that_fit_no_publish_are_refused_and_not_counted_as_losses():
    with pytest.raises(brokersim.InputError, match="no `produced` mark of 'shop' fits"):
        result_of(program("shop", "print('produced a'); publish('x')"))


def test_a_consumer_that_prints_no_mark_leaves_the_run_undecided():
    result = result_of(shop(), service("biller", "serve(lambda tag, *_: channel.basic_ack(tag))"))
    assert (result["verdict"]["status"], objections(result)) == ("undecided", ["marks_unmatched"])


def test_a_swallowed_message_is_lost():
    code = "serve(lambda tag, body, _: ('o-3' in body or print('processed', body[8:11]), channel.basic_ack(tag)))"
    [cause] = result_of(shop(), service("biller", code))["causes"]
    assert (cause["cause"], cause["count"], cause["example_id"]) == ("early_ack", 1, "o-3")


@pytest.mark.parametrize(("confirms", "lost"), [("channel.confirm_delivery()", {}), ("", {"republish_unroutable": 5})])
def test_a_message_that_is_passed_on_is_owed_to_the_next_queue(confirms, lost):
    key = "bills" if confirms else "bils"
    relay = service(
        "relay", f"{confirms}\nserve(lambda tag, body, _: (publish(body, {key!r}), channel.basic_ack(tag)))"
    )
    result = result_of(shop(), relay, biller("bills"))
    assert (result["messages"]["produced"], result["lost_by_cause"]) == (5, lost)
    assert result["messages"]["processed"] == 5 - len(lost) * 5


def test_a_request_and_its_direct_reply_are_one_message():
    server = """
    def answer(tag, body, properties):
        print("processed", body)
        publish("done", properties.reply_to, correlation_id=properties.correlation_id)
        channel.basic_ack(tag)
    serve(answer)
    """
    client = """
    channel.basic_consume("amq.rabbitmq.reply-to", lambda *_: channel.stop_consuming(), auto_ack=True)
    print("produced", "o-1")
    publish("o-1", reply_to="amq.rabbitmq.reply-to", correlation_id="1")
    channel.start_consuming()
    """
    result = result_of(program("shop", client), service("biller", server))
    assert (counts(result, "produced", "processed"), objections(result)) == ((1, 1), [])


def test_described_clients_and_programs_work_together():
    queues = [{"name": "orders", "arguments": {}}]
    feed = [{"name": "feed", "routing_key": "orders", "count": 4, "persistent": True}]
    assert counts(result_of(biller(), queues=queues, publishers=feed), "produced", "processed") == (4, 4)
    worker = [{"name": "worker", "queue": "orders"}]
    assert counts(result_of(shop(), queues=queues, consumers=worker), "produced", "processed") == (5, 5)


@pytest.mark.parametrize(("event", "parked", "confirmed"), [("publish", 2, 2), ("enqueued", 3, 2), ("confirmed", 3, 3)])
def test_a_reset_strikes_at_its_very_moment(event, parked, confirmed):
    result = result_of(shop(), faults=[RESET | {"when": {event: 3}}])
    assert counts(result, "parked", "confirmed") == (parked, confirmed)


@pytest.mark.parametrize(("event", "duplicates"), [("ack", 1), ("acked", 0)])
def test_a_reset_loses_an_ack_only_on_its_way(event, duplicates):
    fault = {"kind": "connection_reset", "target": "biller", "when": {event: 5}}
    assert counts(result_of(shop(), biller(), faults=[fault]), "processed", "duplicates") == (5, duplicates)


def test_a_transient_message_is_lost_in_a_restart():
    transient = program("shop", "channel.confirm_delivery(); print('produced a'); publish('a', delivery_mode=1)")
    result = result_of(transient, faults=[{"kind": "broker_restart", "at": "500ms", "for": "10ms"}])
    assert result["lost_by_cause"] == {"not_persistent": 1}
    assert "delivery_mode 2" in result["causes"][0]["prevented_by"]


def test_a_moment_that_never_comes_is_no_pass():
    result = result_of(shop(), faults=[RESET | {"when": {"publish": 6}}])
    assert (result["verdict"]["status"], objections(result)) == ("undecided", ["fault_never_fired"])


def test_a_consumer_that_ignores_its_cancel_stalls():
    code = """
    channel.basic_consume("orders", lambda _, it, *rest: channel.basic_ack(it.delivery_tag))
    while True:
        connection.sleep(1)
    """
    fault = {"kind": "queue_deleted", "target": "orders", "when": {"acked": 5}}
    result = result_of(shop(), service("biller", code), faults=[fault], marks=None)
    assert objections(result) == ["stalled"]
    assert "does not subscribe again" in result["waiting"][0]["why"]


def test_a_channel_error_fails_unless_it_is_expected():
    code = "publish('a')\ntry: channel.queue_declare('x', passive=True)\nexcept Exception: pass"
    assert objections(result_of(program("shop", code), marks=None)) == ["channel_error"]
    assert objections(result_of(program("shop", code), marks=None, expect={"channel_errors": 1})) == []


def test_a_handler_that_outlasts_the_duration_is_no_pass():
    result = result_of(shop(), service("biller", "serve(lambda *_: time.sleep(60))"), duration="4s")
    assert (result["verdict"]["status"], objections(result)) == ("undecided", ["unfinished"])


def test_a_poison_message_is_a_livelock():
    result = scenario(shop(), service("biller", "serve(lambda *_: 1 / 0)")).test()
    assert objections(result.to_dict())[0] == "livelock"
    assert "ZeroDivisionError" in result.output


def test_a_service_on_the_wrong_queue_is_no_pass():
    assert objections(result_of(shop(), biller("bills"))) == ["unreachable_consumer"]


def test_a_service_may_subscribe_to_its_queues_one_by_one():
    code = """
    channel.basic_consume("bills", print)
    connection.sleep(1.5)
    serve(lambda tag, *_: channel.basic_ack(tag))
    """
    assert counts(result_of(shop(), service("biller", code), marks=None), "acked", "parked") == (5, 0)


def test_the_scenarios_times_count_from_when_the_programs_are_ready():
    slow = biller() | {"command": ["sh", "-c", 'sleep 1.5; exec "$@"', "sh", *biller()["command"]]}
    feed = [{"name": "feed", "routing_key": "orders", "count": 2, "rate": "10/s"}]
    result = result_of(slow, publishers=feed, duration="1s")
    assert (counts(result, "processed", "lost"), objections(result)) == ((2, 0), [])


def test_a_publisher_that_is_cut_short_is_no_pass():
    endless = program("shop", "while True: publish('x'); connection.sleep(0.05)")
    assert objections(result_of(endless, marks=None, duration="500ms")) == ["unfinished"]


@pytest.mark.parametrize(("last_try", "fates"), [("print('processed', body[8:11])", (5, 0)), ("pass", (0, 5))])
def test_a_message_that_is_published_again_for_a_retry_must_be_finished_in_the_end(last_try, fates):
    code = f"""
    def handle(tag, body, properties):
        if not properties.headers:
            publish(body, headers={{"try": 2}})
        else:
            {last_try}
        channel.basic_ack(tag)
    serve(handle)
    """
    assert counts(result_of(shop(), service("biller", code, patience="2s")), "processed", "lost") == fates


def test_a_message_that_waits_for_another_try_is_no_pass():
    def dead_letters_to(key, **more):
        return {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": key, **more}

    queues = [
        {"name": "work", "arguments": dead_letters_to("wait")},
        {"name": "wait", "arguments": dead_letters_to("work", **{"x-message-ttl": 3_600_000})},
    ]
    code = "serve(lambda t, body, _: channel.basic_reject(t, False) if 'o-3' in body else channel.basic_ack(t), 'work')"
    result = result_of(shop(key="work"), service("biller", code), queues=queues, marks=None)
    assert objections(result) == ["unfinished"]


def test_an_ack_that_is_never_committed_is_no_ack():
    code = "channel.tx_select(); serve(lambda tag, body, _: (print('processed', body[8:11]), channel.basic_ack(tag)))"
    assert objections(result_of(shop(1), service("biller", code, patience="2s")))[0] == "stalled"


def test_a_publish_that_is_never_committed_is_lost_for_that():
    code = "channel.tx_select(); publish('a'); channel.close()"
    assert result_of(program("shop", code), marks=None)["lost_by_cause"] == {"uncommitted": 1}


def test_a_returned_message_that_goes_to_a_fallback_is_not_lost():
    code = """
    channel.confirm_delivery()
    print("produced 1")
    try:
        channel.basic_publish("", "nowhere", "1", mandatory=True)
    except pika.exceptions.UnroutableError:
        publish("1")
    """
    assert counts(result_of(program("shop", code)), "produced", "parked", "lost") == (1, 1, 0)


@pytest.mark.parametrize("marks_come_first", [False, True])
def test_another_messages_id_in_a_body_misleads_nobody(marks_come_first):
    code = f"""
    for n in range(1, 7) if {marks_come_first} else []:
        print("produced", n, flush=True)
    for n in range(1, 7):
        print("produced", n)
        if n != 3:
            publish(f'{{{{"quantity": 3, "id": {{n}}}}}}')
    """
    result = result_of(program("shop", code), biller())
    assert [(it["cause"], it["count"], it["example_id"]) for it in result["causes"]] == [("never_published", 1, "3")]


def test_a_resend_among_equal_messages_is_undecided():
    code = """
    for n in range(5):
        try:
            channel.queue_declare("orders", passive=True)
        except pika.exceptions.AMQPError:
            channel = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])).channel()
        publish("hello")
    """
    assert objections(result_of(program("shop", code), marks=None, faults=[RESET])) == ["marks_unmatched"]


def test_an_event_about_a_message_does_not_stand_in_for_its_mark():
    code = """
    def handle(tag, body, _):
        publish("received " + body[8:11], "bills")
        if "o-3" not in body:
            print("processed", body[8:11])
        channel.basic_ack(tag)
    serve(handle)
    """
    assert objections(result_of(shop(), service("biller", code))) == ["marks_unmatched"]


def test_work_that_failed_and_was_acknowledged_is_lost_for_that():
    code = "serve(lambda t, body, _: (print('failed' if 'o-3' in body else 'done', body[8:11]), channel.basic_ack(t)))"
    marks = {"produced": "^produced (.*)", "processed": "^done (.*)", "failed": "^failed (.*)"}
    result = result_of(shop(), service("biller", code), marks=marks)
    assert (result["messages"]["produced"], result["lost_by_cause"]) == (5, {"failure_acked": 1})


def test_a_consumer_that_exits_with_work_left_is_gone():
    half = program("biller", "serve(lambda tag, *_: (channel.basic_ack(tag), tag == 2 and sys.exit()))")
    assert objections(result_of(shop(), half, marks=None)) == ["client_gone"]


def test_a_service_that_publishes_at_once_does_not_pass_its_moment_before_another_has_connected():
    slow = biller() | {"command": ["sh", "-c", 'sleep 1; exec "$@"', "sh", *biller()["command"]]}
    eager = shop() | {"restart_after": "50ms", "patience": "3s"}
    assert result_of(eager, slow, faults=[RESET])["faults"][0]["fired"] == 1


def test_patterns_that_match_nothing_are_no_pass():
    result = result_of(shop(), biller(), marks={"produced": "^made (.*)", "processed": "^done (.*)"})
    assert objections(result) == ["marks_unmatched"]
