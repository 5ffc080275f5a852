from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.health import GAP_COLUMNS, SUSPECT_COLUMNS, gap_table, suspect_table
from tests.helpers import DAY, TODAY, assert_columns, load


def test_a_gap_and_a_suspect_value_are_listed_with_the_cycle_that_they_touch(empty):
    load(
        empty,
        plots="plot,station\nA,S",
        cycles="cycle,plot,crop\nc,A,kale",
        work="cycle,operation,date\nc,sowing,2025-10-09",
        weather="station,date,temperature_c\nS,2025-10-09,20\nS,2025-10-10,21\nS,2025-10-11,99\nS,2025-10-14,22",
    )
    known = known_on(empty.records(), TODAY)
    suspects = suspect_table(known)
    assert_columns(suspects, SUSPECT_COLUMNS)
    assert suspects.to_numpy().tolist() == [["S", TODAY - 4 * DAY, "temperature_c", 99, "impossible", "c"]]
    gaps = gap_table(known)
    assert_columns(gaps, GAP_COLUMNS)
    assert gaps.to_numpy().tolist() == [["S", TODAY - 4 * DAY, TODAY - 2 * DAY, 3, "c"]]
