import pytest
from fault_rows import compare, kinds

KINDS = kinds()


@pytest.mark.parametrize("kind", KINDS)
def test_the_simulation_matches_what_a_real_broker_did(kind):
    assert [figure for figure in compare(KINDS[kind]) if not figure.matches] == []
