import shutil

import pandas as pd
import pytest

from cropyield_desktop.app.row_history import DELETED_ROW_COLUMNS, deleted_rows, story_of_row
from cropyield_desktop.records.provenance import (
    ARRIVAL_COLUMNS,
    FILE_ROW_COLUMNS,
    HISTORY_COLUMNS,
    ROW_SOURCE_COLUMNS,
    TWIN_COLUMNS,
    UID,
)
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.store.provenance import read_all_provenance, read_provenance
from tests.helpers import assert_columns, contents, delete, load, type_cells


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


def test_every_row_has_an_identity_and_a_source_and_every_change_is_kept(empty, fixed_day):
    load(empty, plots="plot,station,area_ha\nA,S,1\nB,S,2")
    uids = read_provenance(empty, ["plots"]).rows["plots"][UID]
    type_cells(empty, "plots", "plot == 'B'", plot="North", area_ha=2.5)
    assert story_of_row(empty, "plots", 2) == [
        "2025-10-15, from plots.csv, row 3",
        "2025-10-15, in the app: Plot B → North",
        "2025-10-15, in the app: Area 2 ha → 2.5 ha",
    ]
    delete(empty, "plots", "plot == 'A'")
    assert_columns(deleted_rows(empty, "plots"), DELETED_ROW_COLUMNS)
    assert deleted_rows(empty, "plots").to_numpy().tolist() == [["Plots: A", "2025-10-15, in the app"]]

    provenance = read_all_provenance(empty)
    assert_columns(provenance.rows["plots"], ROW_SOURCE_COLUMNS)
    assert_columns(provenance.arrivals, ARRIVAL_COLUMNS)
    assert_columns(provenance.history, HISTORY_COLUMNS)
    assert_columns(provenance.file_rows, FILE_ROW_COLUMNS)
    assert list(provenance.twins) == list(TWIN_COLUMNS)
    empty.undo()
    empty.undo()
    assert read_provenance(empty, ["plots"]).rows["plots"][UID].equals(uids)
    assert (len(story_of_row(empty, "plots", 2)), len(deleted_rows(empty, "plots"))) == (1, 0)


def test_a_colleagues_step_is_not_taken_for_ones_own_after_a_restore(empty, tmp_path):
    backup = shutil.copyfile(empty.path, tmp_path / "backup.db")
    type_cells(empty, "plots", None, plot="A")
    assert empty.is_own(empty.next_step())
    shutil.copyfile(backup, empty.path)
    load(empty, ledger="plot,crop,sowing\nB,kale,2025-01-05")
    assert not empty.is_own(empty.next_step())
