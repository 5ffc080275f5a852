import pandas as pd
import pytest

from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.store.change import CORRECTION_COLUMNS, NO_CORRECTIONS
from tests.helpers import assert_columns, contents


def test_a_failed_change_leaves_nothing(demo):
    before = contents(demo)
    with pytest.raises(Refusal, match="nowhere"), demo.change("half") as change:
        change.delete("plots", demo.records().plots.index)
        change.insert("cycles", pd.DataFrame({"cycle": ["c"], "plot": "nowhere", "crop": "x"}))
    assert contents(demo) == before


def test_renaming_a_plot_keeps_its_cycles_and_editing_it_rewrites_no_history(demo):
    records = demo.records()
    with demo.change("edit") as change:
        change.update(
            "plots", pd.DataFrame({"plot": "x'); DROP TABLE plots; --", "area_ha": 9.0}, records.plots.index[:1])
        )
    cycles = demo.records().cycles
    assert cycles["plot"].iloc[0] == "x'); DROP TABLE plots; --"
    assert cycles["area_ha"].equals(records.cycles["area_ha"])


def test_corrections_have_their_declared_columns(demo):
    with demo.change("correct") as change:
        change.mark_corrected("plots", [1], ["area_ha"])
    assert_columns(demo.corrections(), CORRECTION_COLUMNS)
    assert demo.corrections().to_numpy().tolist() == [["plots", 1, "area_ha"]]
    assert list(NO_CORRECTIONS) == list(CORRECTION_COLUMNS)
