import pandas as pd
import pytest

from cropyield_desktop.app.editing import save_cells
from cropyield_desktop.app.import_preview import SHEET_ROW_COLUMNS, sheet_details, summarize_import
from cropyield_desktop.app.importing import import_for_script
from cropyield_desktop.importing.answers import ImportBlocked, Permissions
from cropyield_desktop.importing.reconciling.preview import IMPORT_COUNT_COLUMNS
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal
from tests.helpers import assert_columns, load, write_files

UNTIDY = "Field,Crop,Size,Sown\nA,kale,5000,01/03/2024\nB,kale,big,02/03/2024"


def test_a_script_is_told_the_keyword_that_clears_each_obstacle(empty, tmp_path):
    files = write_files(tmp_path, ledger=UNTIDY)
    keywords = {}
    for hint, answer in (
        ('columns={"Size": "area_ha (m²)"}', {"columns": {3: "area_ha (m²)"}}),
        ('date_order="dmy"', {"date_order": "dmy"}),
        ("skip_faulty=True", {"skip_faulty": True}),
    ):
        with pytest.raises(ImportBlocked) as blocked:
            import_for_script(empty, files, UNWATCHED, **keywords)
        assert hint in str(blocked.value)
        assert "--" not in str(blocked.value)
        keywords |= answer
    notes = []
    counts = import_for_script(empty, files, Job(on_note=notes.append), faulty_out=tmp_path / "mend.csv", **keywords)
    assert_columns(counts, IMPORT_COUNT_COLUMNS)
    assert list(empty.records().plots["area_ha"]) == [0.5]
    assert notes == ['Left out: ledger.csv, row 3, column Size: "big" is not a number.']
    assert list(pd.read_csv(tmp_path / "mend.csv")["Field"]) == ["B"]


def test_a_script_is_told_how_to_replace_a_correction(empty, tmp_path):
    plots = "plot,station,area_ha\nA,S,1"
    load(empty, plots=plots)
    save_cells(empty, "plots", pd.DataFrame({"area_ha": "2"}, empty.records().plots.index))
    notes = []
    import_for_script(empty, write_files(tmp_path, plots=plots), Job(on_note=notes.append))
    assert notes[-1].endswith("overwrite=True")


@pytest.mark.parametrize(
    "keywords",
    [
        {"date_order": "DMY"},
        {"kind": "book"},
        {"units": "imperial"},
        {"month": 3},
        {"columns": ["3=area (ha)"]},
        {"faulty_out": "mend.pdf"},
    ],
)
def test_a_wrong_keyword_is_refused_by_name_before_anything_is_written(empty, tmp_path, keywords):
    with pytest.raises(Refusal, match=next(iter(keywords))):
        import_for_script(empty, write_files(tmp_path, plots="plot,station\nA,S"), UNWATCHED, **keywords)
    assert empty.records().plots.empty


def test_a_preview_gives_each_column_and_the_state_of_each_row(empty, tmp_path):
    files = write_files(tmp_path, plots="plot,Area (acre)\nA,1\nB,big")
    summary = summarize_import(empty, files, {}, Permissions(), UNWATCHED)
    assert summary.is_blocked
    details = sheet_details(summary, 0)
    assert [(column.meaning, column.unit) for column in details.columns] == [("plot", ""), ("area_ha", "acre")]
    assert_columns(details.rows, [*SHEET_ROW_COLUMNS, "1 plot", "2 Area (acre)"])
    assert list(details.rows["state"]) == ["header", "new", "faulty"]
