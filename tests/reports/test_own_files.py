import shutil

import pandas as pd
import pytest

from cropyield_desktop import open_workspace
from cropyield_desktop.app.outputs import NotOwnOutput
from cropyield_desktop.reports.own_files import is_own_output
from cropyield_desktop.reports.table_files import write_numbered, write_table
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import TODAY, cropyield, delete, load, type_cells
from tests.store.test_upgrade import FIXTURES

MINE = "buyer,crop,week_start,quantity_kg\nShop,kale,2025-01-06,5\n"


def test_an_export_leaves_a_users_file_and_renews_its_own(empty, tmp_path):
    cooperative = open_workspace(empty.path)
    (folder := tmp_path / "shared").mkdir()
    (folder / "contracts.csv").write_text(MINE)
    for plot in "AB":
        load(empty, plots=f"plot,station\n{plot},S")
        cooperative.export(folder)
    assert ((folder / "contracts.csv").read_text(), (folder / "plots.csv").read_text().count("\n")) == (MINE, 3)

    load(empty, orders=MINE.replace("Shop", "School"))
    (folder / "plots.csv").write_text("edited")
    with pytest.raises(NotOwnOutput, match=r"plots\.csv.*contracts\.csv"):
        cooperative.export(folder)
    assert (folder / "contracts.csv").read_text() == MINE
    cooperative.export(folder, replace=True)
    assert "School" in (folder / "contracts.csv").read_text()


def test_an_export_of_the_released_version_is_renewed_unless_it_holds_anything_of_the_users(tmp_path):
    folder = shutil.copytree(FIXTURES / "1", tmp_path / "weekly", copy_function=shutil.copyfile)
    edited = shutil.copytree(folder, tmp_path / "edited")
    workspace = Workspace(folder / "workspace.db")
    type_cells(workspace, "plots", "plot == 'P01'", plot="Brook", latitude=24.5)
    delete(workspace, "operations", "operation == 'thinning'")
    open_workspace(workspace.path).export(folder)
    (edited / "plots.csv").write_text((edited / "plots.csv").read_text().replace("P02", "Mine"))
    with pytest.raises(NotOwnOutput, match=r"plots\.csv is not"):
        open_workspace(workspace.path).export(edited)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_copied_export_is_renewed_and_a_users_file_with_a_whole_header_is_not_emptied(demo, empty, tmp_path, suffix):
    open_workspace(demo.path).export(tmp_path / "ours", format=suffix)
    copy = shutil.copytree(tmp_path / "ours", tmp_path / "stick")
    open_workspace(demo.path).export(copy, format=suffix)
    theirs = shutil.copytree(tmp_path / "ours", tmp_path / "theirs")
    before = {path: path.read_bytes() for path in theirs.iterdir()}
    open_workspace(empty.path).export(theirs, format=suffix)
    assert {path: path.read_bytes() for path in theirs.iterdir()} == before


@pytest.mark.parametrize(
    "text", [b"title,published_on\n", b"cycle,yield_low_kg_ha,My notes\n", b"yield_low_kg_ha\r\n1\r\n"]
)
def test_a_users_table_is_not_taken_for_output_by_one_heading_and_numbering_passes_it_over(tmp_path, text):
    (tmp_path / "rows-2.csv").write_bytes(text)
    write_numbered([pd.DataFrame({"a": [1]})] * 2, tmp_path / "rows.csv")
    assert (tmp_path / "rows-2.csv").read_bytes() == text
    assert (tmp_path / "rows-3.csv").exists()


def test_a_command_refuses_before_its_work_and_a_weekly_task_goes_on(demo, tmp_path):
    report = tmp_path / "week.pdf"
    report.write_bytes(b"%PDF minutes of the meeting")
    words = ["report", demo.path, "--as-of", TODAY.date(), "--out", report]
    assert cropyield(*words, succeeds=False).stderr.split()[-1] == "--replace"
    assert b"minutes" in report.read_bytes()
    cropyield(*words, "--replace")
    assert is_own_output(report)
    shutil.rmtree(user_folder("outputs"))
    assert is_own_output(report)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_from_another_computer_is_known_by_its_headings(demo, tmp_path, suffix):
    cooperative = open_workspace(demo.path)
    tables = [
        cooperative.forecast(as_of=TODAY),
        cooperative.supply(as_of=TODAY),
        cooperative.features(as_of=TODAY),
        cooperative.weather(gaps=True),
        demo.records().cycles,
    ]
    paths = [tmp_path / f"{place}{suffix}" for place in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        write_table(table.head(), path)
    shutil.rmtree(user_folder("outputs"))
    assert [is_own_output(path) for path in paths] == [True] * 4 + [False]
