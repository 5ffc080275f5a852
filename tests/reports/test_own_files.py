import os
import shutil

import pytest

from cropyield_desktop import open_workspace
from cropyield_desktop.app.outputs import NotOwnOutput
from cropyield_desktop.reports.own_files import is_own_output
from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.runtime.user_folder import user_folder
from tests.helpers import TODAY, cropyield, load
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


def test_an_export_of_the_released_version_is_renewed_unless_a_file_was_edited_since(demo, tmp_path):
    folder = shutil.copytree(FIXTURES / "1", tmp_path / "weekly", copy_function=shutil.copyfile)
    edited = shutil.copytree(folder, tmp_path / "edited")
    open_workspace(demo.path).export(folder)
    later = (edited / "plots.csv").stat().st_mtime + 3600
    os.utime(edited / "plots.csv", (later, later))
    with pytest.raises(NotOwnOutput, match=r"plots\.csv is not"):
        open_workspace(demo.path).export(edited)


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
