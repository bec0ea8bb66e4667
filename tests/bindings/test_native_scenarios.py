import pickle
import shutil
import traceback
from datetime import timedelta
from pathlib import Path

import pytest
import yaml

import brokersim
from brokersim import Failure, Scenario

ROOT = Path(__file__).parents[2]
SPRING = """\
db: {password: hunter1}
tuning: {prefetch: 7}
spring:
  profiles: {active: prod}
  rabbitmq:
    password: hunter2
    addresses: amqp://app:hunter3@mq
    listener.simple.prefetch: ${tuning.prefetch}
"""


def jobs(**consumer):
    return Scenario(
        queues=[{"name": "jobs"}],
        publishers=[{"name": "api", "routing_key": "jobs", "count": 4, "classes": [{"name": "mail"}]}],
        consumers=[{"name": "worker", "queue": "jobs", **consumer}],
    )


def fails_once(call):
    return Failure(after=0.25) if call.attempt == 1 else timedelta(seconds=1)


def test_keywords_a_dict_and_a_file_give_the_same_run(orders_file):
    document = yaml.safe_load(orders_file.read_text())
    runs = [
        Scenario(document),
        Scenario(**document),
        Scenario(document | {"seed": 9}, seed=None),
        brokersim.load(orders_file),
    ]
    assert len({scenario.run().to_json() for scenario in runs}) == 1
    assert Scenario(document).to_dict() == document


def test_a_mistake_is_found_at_once():
    with pytest.raises(brokersim.InputError, match="prefetch"):
        jobs(prefech=1)


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_every_example_is_saved_as_it_was(tmp_path, suffix):
    for path in (ROOT / "scenarios").rglob("*.yaml"):
        scenario = brokersim.load(path)
        scenario.save(tmp_path / f"saved{suffix}")
        saved = brokersim.load(tmp_path / f"saved{suffix}")
        assert saved.to_dict() == scenario.to_dict()
        assert saved.set("duration", "50ms").run().to_json() == scenario.set("duration", "50ms").run().to_json()


@pytest.mark.parametrize(
    "text", ["007", "no", "null", "~", "1e3", "a: b", "#", "*x", " a", "", "a\nb", "é\u2028", "<<"]
)
def test_text_stays_text_when_it_is_saved(tmp_path, text):
    scenario = jobs().set("description", text).set("publishers.api.headers", {"a": text, text or "b": 1.0, "c": True})
    scenario.save(tmp_path / "saved.yaml")
    assert brokersim.load(tmp_path / "saved.yaml").to_dict() == scenario.to_dict()
    assert scenario.to_dict()["publishers"][0]["headers"]["a"] == text


def test_saving_overwrites_no_imported_file(tmp_path):
    export = tmp_path / "export.json"
    export.write_text('{"queues": []}')
    with pytest.raises(brokersim.InputError, match="is an input"):
        jobs().set("definitions", export).save(export)


def test_jupyter_shows_names_as_text():
    page = jobs().set("name", "<script>").with_handler("worker", fails_once)._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "worker is a Python function" in page


def test_a_pickle_holds_every_file_and_no_secret(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.chdir(home)
    Path("application.yml").write_text(SPRING)
    Path("application-prod.properties").write_text("spring.rabbitmq.listener.simple.concurrency=2\napi.key=hunter4\n")
    Path("export.json").write_text('{"users": [{"password_hash": "hunter5"}], "queues": [{"name": "old"}]}')
    Path("times.csv").write_text("0\n1\n")
    scenario = jobs(client="spring-boot-3", spring_config="application.yml")
    monkeypatch.chdir(tmp_path)
    scenario = scenario.set("definitions", "export.json").set("publishers.api.rate", {"file": "times.csv"})
    result, packed = scenario.run(), pickle.dumps(scenario)
    shutil.rmtree(home)
    assert b"hunter" not in packed + pickle.dumps(result)
    copy = pickle.loads(packed)
    assert copy.run().to_json() == result.to_json()
    assert [str(copy.show()[f"consumers.worker.{key}"]["value"]) for key in ("prefetch", "concurrency")] == ["7", "2"]


@pytest.mark.parametrize("trace", [False, True])
def test_results_pickle_with_their_trace(trace):
    result = jobs().run(trace=trace)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_json(), len(copy.trace)) == (result.to_json(), len(result.trace))
    for document in (jobs().compare(), jobs().sweep(seeds=2)):
        assert repr(pickle.loads(pickle.dumps(document))) == repr(document)


def test_a_function_decides_time_and_failure():
    calls = []
    result = jobs(prefetch=1, handler=lambda call: calls.append(call) or fails_once(call)).run().to_dict()
    assert [(call.message, call.attempt) for call in calls[:3]] == [("api/1", 1), ("api/1", 2), ("api/2", 1)]
    assert calls[0].message_class == "mail"
    assert calls[1].time - calls[0].time == pytest.approx(0.25, abs=0.01)
    assert (result["consumers"]["worker"]["handler_failures"], result["messages"]["processed"]) == (4, 4)
    assert result["virtual_seconds"] == pytest.approx(5, abs=0.1)


def test_the_other_keys_of_the_handler_still_apply():
    scenario = jobs(handler={"function": fails_once, "on_failure": "reject", "time": "1h"})
    assert scenario.run().to_dict()["lost_by_cause"] == {"rejected": 4}
    assert (
        scenario.with_handler("worker", None)
        .set("consumers.worker.handler.time", 0)
        .run()
        .to_dict()["messages"]["lost"]
        == 0
    )


@pytest.mark.parametrize("use", ["run", "compare", "sweep", "hunt"])
def test_a_functions_exception_comes_back_with_its_traceback(use):
    def broken(call):
        raise LookupError(call.message)

    with pytest.raises(LookupError, match="api/1") as caught:
        getattr(jobs(handler=broken), use)()
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"


@pytest.mark.parametrize("reply", [None, True, "1ms", -1, float("nan"), Failure(-1)])
def test_a_reply_that_is_no_time_is_refused(reply):
    with pytest.raises((TypeError, ValueError), match="for api/1"):
        jobs(handler=lambda call: reply).run()


def test_a_function_pickles_but_cannot_be_saved(tmp_path):
    scenario = jobs(handler=fails_once)
    assert pickle.loads(pickle.dumps(scenario)).run().to_json() == scenario.run().to_json()
    with pytest.raises(brokersim.InputError, match="is a function"):
        scenario.save(tmp_path / "saved.yaml")
    with pytest.raises(brokersim.InputError, match="worker"):
        scenario.with_handler("wroker", fails_once).run()
