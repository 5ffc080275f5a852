from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.phases import crop_calendar
from tests.helpers import load
from tests.records.january import LATER, with_cycles


def test_phases_are_proposed_from_common_operations_until_the_user_sets_them(empty):
    usual = [("transplanting", 1), ("weeding", 3), ("feeding", 6), ("harvest", 9)]
    assert crop_calendar(with_cycles(empty, a=usual, b=usual, c=[*usual, ("spraying", 4)]), "kale").operations == (
        "transplanting",
        "weeding",
        "feeding",
    )
    load(empty, phases="crop,phase,operation\nkale,1,transplanting\nkale,2,spraying")
    assert crop_calendar(known_on(empty.records(), LATER), "kale").operations == ("transplanting", "spraying")
