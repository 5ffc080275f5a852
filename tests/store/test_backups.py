import datetime as dt
import os
import shutil
import subprocess
import sys

import pytest

from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store import backups
from cropyield_desktop.store.copies import backup_folder
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import contents, cropyield, load
from tests.store.raw_file import run_sql

DIES_WHILE_WRITING = """
import os, pathlib, sys
from cropyield_desktop.runtime.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(0)
"""


def scribble_on(path):
    (page,) = run_sql(path, "SELECT rootpage FROM sqlite_master WHERE name = 'weather'")[0]
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 300)


@pytest.mark.parametrize(
    "harm",
    [
        scribble_on,
        lambda path: path.write_bytes(path.read_bytes()[:50_000]),
        lambda path: run_sql(path, "DELETE FROM plots WHERE id = 1"),
        lambda path: run_sql(path, "UPDATE operations SET date = 'soon' WHERE id = 1"),
        lambda path: run_sql(path, "DROP TABLE contracts"),
    ],
)
def test_damage_is_found_never_displaces_a_backup_and_is_restored_from(demo, tmp_path, harm):
    before, copy = contents(demo), tmp_path / "copy.db"
    backups.back_up(demo, copy)
    good = copy.read_bytes()
    harm(demo.path)
    for action in (lambda workspace: backups.check(workspace.path), lambda workspace: backups.back_up(workspace, copy)):
        with pytest.raises(Refusal, match="damaged"):
            action(Workspace(demo.path))
    assert copy.read_bytes() == good
    assert backups.restore(copy, demo.path).exists()
    assert contents(demo) == before


def test_other_files_are_neither_opened_nor_overwritten(demo, empty, tmp_path):
    (letter := tmp_path / "letter.txt").write_text("Dear members, " * 50)
    for words in (["forecast", letter], ["import", letter, letter], ["restore", letter, demo.path]):
        assert "not a Crop Yield workspace" in cropyield(*words, succeeds=False).stderr
    for target in (letter, empty.path, demo.path):
        with pytest.raises(Refusal, match="left alone"):
            backups.back_up(demo, target)
    assert letter.read_text().startswith("Dear")


def test_a_restore_on_a_new_computer_brings_settings_and_names_missing_plugins(demo, tmp_path, monkeypatch):
    for setting, value in (("units", {"area": "分"}), ("model", "their-model")):
        demo.save_document("settings", setting, value)
    cropyield("backup", demo.path, tmp_path / "stick.db")
    monkeypatch.setenv("CROPYIELD_HOME", str(tmp_path / "new computer"))
    assert "their-model" in cropyield("restore", tmp_path / "stick.db", tmp_path / "here.db").stderr
    assert Workspace(tmp_path / "here.db").documents("settings") == demo.documents("settings")


def test_automatic_backups_follow_changes_to_both_places_and_outlive_a_missing_stick(demo, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    backups.set_second_place(demo, str(stick))
    notes = []
    for text in ("plot,station\nX,S", None, "plot,station\nY,S"):
        if text:
            load(demo, plots=text)
        backups.back_up_if_due(demo, Job(on_note=notes.append), dt.timedelta())
    for place in (user_folder("backups"), stick):
        copies = sorted(place.rglob("*.db"))
        assert len(copies) == 2
        assert contents(Workspace(copies[-1])) == contents(demo)
    shutil.rmtree(stick)
    backups.back_up_if_due(demo, Job(on_note=notes.append))
    assert [str(stick) in note for note in notes] == [True]


def test_backups_thin_out_with_age():
    now = dt.datetime(2025, 6, 30, 12)
    kept = sorted(
        now - each
        for each in backups.kept_by_thinning([now - dt.timedelta(hours=hours) for hours in range(24 * 400)], now)
    )
    assert 50 < len(kept) < 70
    assert kept[:20] == [dt.timedelta(hours=hours) for hours in range(20)]
    assert kept[-1].days > 360


def test_a_copy_of_a_workspace_has_backups_of_its_own(empty, tmp_path):
    load(empty, plots="plot,station\nA,S")
    backups.back_up_if_due(empty)
    (of_original,) = backup_folder(empty.path).iterdir()
    (elsewhere := tmp_path / "other office").mkdir()
    copy = Workspace(shutil.copyfile(empty.path, elsewhere / empty.path.name))
    for number in range(5):
        load(copy, plots=f"plot,station\nB{number},S")
        backups.back_up_if_due(copy, every=dt.timedelta())
    assert list(backup_folder(empty.path).iterdir()) == [of_original]
    assert contents(Workspace(of_original)) == contents(empty)
    assert contents(Workspace(max(backup_folder(copy.path).iterdir()))) == contents(copy)


def test_a_backup_replaces_last_weeks_but_never_a_workspace(empty, tmp_path):
    weekly, restored, in_use = (tmp_path / f"{name}.db" for name in ("weekly", "restored", "in use"))
    for plot in "AB":
        load(empty, plots=f"plot,station\n{plot},S")
        backups.back_up(empty, weekly)
        assert contents(Workspace(weekly)) == contents(empty)

    copied = shutil.copyfile(empty.path, tmp_path / "copied.db")
    backups.restore(weekly, restored)
    backups.back_up(empty, in_use)
    load(Workspace(in_use), plots="plot,station\nTheirs,S")
    for target in (copied, restored, in_use):
        before = target.read_bytes()
        with pytest.raises(Refusal, match="left alone"):
            backups.back_up(empty, target)
        assert target.read_bytes() == before


def test_a_users_file_among_the_backups_is_left_alone(empty):
    (kept := backup_folder(empty.path) / "2024 keep automatic.db").write_text("mine")
    for number in range(5):
        load(empty, plots=f"plot,station\nP{number},S")
        backups.back_up_if_due(empty, every=dt.timedelta())
    assert kept.read_text() == "mine"
    assert len(list(kept.parent.iterdir())) >= 4


@pytest.mark.parametrize("restoring", [False, True])
def test_the_next_run_clears_the_drafts_of_one_that_was_killed(empty, tmp_path, restoring):
    (folder := tmp_path / "stick").mkdir()
    subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, folder / "killed.db"], check=True)
    assert len(list(folder.iterdir())) == 1
    abandoned, being_written, users = (
        folder / name for name in (".1-old.db.cropyield-draft", ".2-new.db.cropyield-draft", ".1-film.part")
    )
    for file in (abandoned, being_written, users):
        file.write_text("half")
    for file in (abandoned, users):
        os.utime(file, (0, 0))
    if restoring:
        backups.restore(empty.path, folder / "farm.db")
    else:
        backups.back_up(empty, folder / "farm.db")
    assert set(folder.iterdir()) == {being_written, users, folder / "farm.db"}
