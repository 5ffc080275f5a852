from cropyield_desktop.samples.cycles import paper_features
from tests.records.january import with_cycles


def test_phase_features_match_values_worked_by_hand(empty):
    usual = [("sowing", 1), ("thinning", 4), ("harvest", 7)]
    known = with_cycles(
        empty,
        plain=usual,
        repeated=[*usual, ("thinning", 6)],
        same_day=[("sowing", 2), ("thinning", 2), ("harvest", 5)],
        skipped=[("sowing", 11), ("harvest", 15)],
    )
    features = paper_features(known).set_index("cycle")
    assert list(features) == ["temperature_c_p1", "temperature_c_p2", "rainfall_mm_p1", "rainfall_mm_p2"]
    assert list(features.loc["plain"]) == list(features.loc["repeated"]) == [7, 10, 1 + 2 + 3, 4 + 5 + 6]
    assert list(features.loc["same_day"]) == [7, 8, 0, 2 + 3 + 4]
    # Thinning usually comes half way, which here is the 13th.
    assert list(features.loc["skipped"]) == [16.5, 18.5, 11 + 12, 13 + 14]
