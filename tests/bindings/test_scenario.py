import json
from datetime import timedelta

import numpy as np
import pytest

import brokersim


def test_a_run_is_the_command_lines_byte_for_byte(orders_file, cli):
    result = brokersim.load(orders_file).set("network.rtt", "7ms").run(seed=7)
    arguments = ("run", orders_file, "--set", "network.rtt=7ms", "--seed", "7")
    assert result.to_json() == cli(*arguments, "--json")
    assert result.to_dict() == json.loads(result.to_json())
    assert f"{result}\n" == f"{result!r}\n" == cli(*arguments)


@pytest.mark.parametrize("strategies", [["single", "batch:20"], "single, batch:20"])
def test_a_comparison_is_the_command_lines_byte_for_byte(orders_file, cli, strategies):
    comparison = brokersim.load(orders_file).compare(strategies, seed=3)
    arguments = ("compare", orders_file, "--strategies", "single,batch:20", "--seed", "3")
    assert comparison.to_json() == cli(*arguments, "--json")
    assert f"{comparison}\n" == cli(*arguments)


def test_scenarios_are_compared_under_their_names(orders_file):
    risky = brokersim.load(orders_file)
    frame = brokersim.compare([risky, risky.set("name", "calm").set("faults", None)]).to_frame()
    assert list(frame.index) == ["orders", "calm"]
    assert frame.loc["orders", "lost"] > 0
    assert frame.loc["calm", "lost"] == 0
    assert frame["confirm_p50_ms"].isna().all()


def test_nothing_to_compare_is_refused(orders_file):
    with pytest.raises(brokersim.InputError, match="empty"):
        brokersim.compare([])
    with pytest.raises(brokersim.InputError, match="empty"):
        brokersim.load(orders_file).compare([])


@pytest.mark.parametrize("count", [50, np.int32(50), np.float64(50), np.array(50)])
def test_set_leaves_the_original_unchanged(orders_file, count):
    scenario = brokersim.load(orders_file)
    assert scenario.set("publishers.shop.count", count).run().to_dict()["messages"]["produced"] == 50
    assert scenario.run().to_dict()["messages"]["produced"] == 3000


def test_set_takes_nested_values(orders_file):
    fault = {"kind": "broker_restart", "at": timedelta(seconds=0.25), "for": "1s"}
    result = brokersim.load(orders_file).set("faults", [fault]).set("publishers.shop.mandatory", np.True_).run()
    assert result.to_dict()["faults"][0]["strikes"] == [{"at": 0.25, "for": 1.0}]


@pytest.mark.parametrize("value", [object(), float("nan"), b"bytes"])
def test_set_refuses_what_json_cannot_hold(orders_file, value):
    with pytest.raises(brokersim.InputError, match=r"set\('seed'\)"):
        brokersim.load(orders_file).set("seed", value)


def test_a_misspelt_path_names_the_call_and_the_nearest_key(orders_file):
    with pytest.raises(brokersim.InputError, match=r"set\('network.rt'\).*rtt"):
        brokersim.load(orders_file).set("network.rt", "1ms").run()


def test_load_validates_at_once(tmp_path):
    path = tmp_path / "slip.yaml"
    path.write_text("name: slip\nduraton: 1s\n")
    with pytest.raises(ValueError, match=r"slip\.yaml:2.*duration") as caught:
        brokersim.load(path)
    assert caught.type is brokersim.InputError


@pytest.mark.parametrize("name", ["absent.yaml", "absent-\udcff.yaml"])
def test_a_missing_file_is_an_input_error(tmp_path, name):
    with pytest.raises(brokersim.InputError, match=r"cannot read .*absent"):
        brokersim.load(tmp_path / name)
