import pandas as pd

from cropyield_desktop.records.cycles import CYCLE_FACTS_COLUMNS, cycle_facts, with_weighed_yields
from cropyield_desktop.records.frames import Records
from tests.helpers import assert_columns


def test_cycle_facts_have_their_declared_columns(demo):
    assert_columns(cycle_facts(demo.records()), CYCLE_FACTS_COLUMNS)


def test_weights_decide_a_yield_only_once_every_cut_has_one():
    records = Records.of(
        cycles=pd.DataFrame({"cycle": ["whole", "part"], "plot": "A", "area_ha": 0.5, "yield_kg_ha": 99}),
        operations=pd.DataFrame(
            {
                "cycle": ["whole", "whole", "part", "part"],
                "operation": ["picking", "harvest"] * 2,
                "date": ["2024-02-01", "2024-02-10"] * 2,
                "quantity_kg": [300, 700, None, 700],
            }
        ),
    )
    assert list(with_weighed_yields(records)["yield_kg_ha"]) == [2000, 99]


def test_the_plan_known_latest_counts():
    plans = pd.DataFrame(
        {"date": ["2024-03-01", "2024-03-20", "2024-03-10"], "known_on": ["2024-02-02", None, "2024-02-01"]}
    )
    records = Records.of(
        cycles=pd.DataFrame({"cycle": ["c"], "plot": "A"}),
        operations=plans.assign(cycle="c", operation="planned_sowing"),
    )
    assert cycle_facts(records)["planned_sowing"].item() == pd.Timestamp("2024-03-01")
