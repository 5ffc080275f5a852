from tests.helpers import DAY, TODAY, forecast, load


def stage_of(workspace, cycle, as_of):
    return forecast(workspace, as_of).cycles.set_index("cycle")["stage"][cycle]


def test_a_crop_is_overdue_at_two_fifths_past_its_expected_length(kale):
    load(kale, cycles="cycle,plot,crop\nd,B,kale", work=f"cycle,operation,date\nd,sowing,{TODAY.date()}")
    assert stage_of(kale, "d", TODAY + (40 + 16) * DAY) == "growing"
    assert stage_of(kale, "d", TODAY + (40 + 17) * DAY) == "overdue"


def test_a_planned_sowing_lapses_after_a_fortnight(kale):
    load(kale, cycles="cycle,plot,crop\nd,B,kale", work=f"cycle,operation,date\nd,planned_sowing,{TODAY.date()}")
    assert stage_of(kale, "d", TODAY + 14 * DAY) == "planned"
    assert stage_of(kale, "d", TODAY + 15 * DAY) == "unsown"
