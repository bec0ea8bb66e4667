import pytest
from alarm_rows import rows_of, simulate


@pytest.mark.parametrize("row", rows_of("alarms.csv"), ids=lambda row: "-".join(list(row.values())[:5]))
def test_the_first_alarm_comes_where_a_real_broker_raised_it(row):
    result = simulate(row, 35)
    first = result["alarms"]["first"]
    if row["first_alarm_s"] == "never":
        assert first is None
    else:
        tolerance = 0.25 if row["alarm"] == "memory" else 0.02
        assert first["cause"] == row["alarm"]
        assert first["depth"] == pytest.approx(int(row["messages_at_first_alarm"]), rel=tolerance)
        assert first["at"] == pytest.approx(float(row["first_alarm_s"]), rel=tolerance)
    assert result["resources"]["memory"]["peak_bytes"] == pytest.approx(int(row["peak_rss_bytes"]), rel=0.25)
