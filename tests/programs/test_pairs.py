"""Real libraries, used wrongly and rightly."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pairs import IN_PYTHON, scenario_of, worst_of
from snippets import biller, program, scenario


@pytest.mark.parametrize("pair", IN_PYTHON)
def test_the_buggy_program_fails_and_the_fixed_one_passes(pair):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(worst_of, [pair, pair], ["buggy", "fixed"])) == [IN_PYTHON[pair], ()]


def test_a_hunt_finds_the_moment_and_its_scenario_fails_again():
    hunt = scenario_of("pika_ack_before_work", "buggy").set("faults", None).set("programs.shop.env.COUNT", 5)
    hunt = hunt.test(hunt=True, kinds="program_crash", jobs=2)
    [finding] = hunt.findings
    assert (finding.cause, finding.faults[0]["target"]) == ("early_ack", "biller")
    assert finding.scenario.test().to_dict()["lost_by_cause"] == {"early_ack": 1}
    with pytest.raises(AssertionError, match="acknowledge a message only when its work is done"):
        hunt.check()


def test_a_hunt_passes_a_sound_program_but_not_when_it_was_cut_short():
    sound = scenario_of("pika_no_confirms", "fixed")
    hunt = sound.test(hunt=True, jobs=6)
    assert hunt.passed
    assert set(hunt.to_dict()["tried"]["kinds"]) == {"connection_reset", "broker_restart", "broker_kill"}
    assert sound.test(hunt=True, budget=1).to_dict()["verdict"]["status"] == "undecided"


def test_a_hunt_holds_a_quick_service_up_to_find_transient_messages():
    code = "for n in range(3): print('produced', f'o-{n}'); publish(f'{{\"id\": \"o-{n}\"}}', delivery_mode=1)"
    hunt = scenario(program("shop", code), biller()).test(hunt=True, kinds="broker_restart", jobs=2)
    assert "not_persistent" in [finding.cause for finding in hunt.findings]
