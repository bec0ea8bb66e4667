"""Random topic bindings through two exchanges, against trying every short key."""

import itertools
import os
import random
import re

import pytest
from audit_support import bind, exchange, queue
from diff_support import diff_of

KEYS = [words for length in range(1, 6) for words in itertools.product("abz", repeat=length)] + [()]
FIXED = [exchange("x", "topic"), exchange("inner", "topic", internal=True), queue("q")]


def random_binding(luck):
    pattern = ".".join(luck.choices("ab*#", k=luck.randint(1, 3)))
    return (*luck.choice([("x", "q"), ("x", "inner"), ("inner", "q")]), pattern)


def delivered(bindings):
    def passing(*ends):
        forms = {"*": r"\w", "#": r"\w*"}
        patterns = ["".join(forms.get(word, word) for word in it[2].split(".")) for it in bindings if it[:2] == ends]
        return {key for key in KEYS if any(re.fullmatch(pattern, "".join(key)) for pattern in patterns)}

    return passing("x", "q") | (passing("x", "inner") & passing("inner", "q"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("BROKERSIM_TEST_SCENARIOS", "40"))))
def test_a_route_is_lost_exactly_if_some_key_is(tmp_path, seed):
    luck = random.Random(seed)
    before = [random_binding(luck) for _ in range(5)]
    after = [*before[1:], (*before[0][:2], random_binding(luck)[2])]
    sides = (
        FIXED + [bind(source, to, key, "queue" if to == "q" else "exchange") for source, to, key in bindings]
        for bindings in (before, after)
    )
    assert bool(diff_of(tmp_path, *sides)["regressions"]) == bool(delivered(before) - delivered(after))
