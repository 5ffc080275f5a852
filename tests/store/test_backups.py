import contextlib
import datetime as dt
import shutil
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

from cropyield_desktop.app.editing import count_deletions, delete_rows
from cropyield_desktop.app.merging import merge_names
from cropyield_desktop.reports.export import export_records
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store import backups, connection, schema
from cropyield_desktop.store.issued_outlooks import issued_outlooks
from cropyield_desktop.store.model_cache import load_model
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import contents, cropyield, forecast, load, write_files

FIXTURES = Path(__file__).parent / "formats"
# Runs a command, and dies without cleaning up just before its Nth write.
DYING = """
import os, sqlite3, sys
from cropyield_desktop.cli.main import main
left, connect = [int(sys.argv.pop(1))], sqlite3.connect
def count(statement):
    left[0] -= statement.startswith(("COMMIT", "INSERT", "UPDATE", "DELETE", "PRAGMA integrity"))
    if left[0] < 0:
        os._exit(9)
def traced(*arguments, **options):
    opened = connect(*arguments, **options)
    opened.set_trace_callback(count)
    return opened
sqlite3.connect = traced
main()
"""


def run_sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as raw:
        return raw.execute(statement).fetchall()


def scribble_on(path):
    (page,) = run_sql(path, "SELECT rootpage FROM sqlite_master WHERE name = 'weather'")[0]
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 300)


@pytest.mark.parametrize("command", ["import", "undo", "train", "backup"])
def test_being_killed_at_any_write_leaves_the_state_before_or_after(demo, tmp_path, command):
    files = write_files(tmp_path / "in", plots="plot,station,area_ha\nP01,S,9\nNew,S,1")
    extra = {"import": files, "train": ["--model", "average"], "backup": [tmp_path / "copy.db"]}.get(command, [])
    load(demo, contracts="buyer,crop,week_start,quantity_kg\nB,kale,2025-01-06,1")
    backups.back_up_if_due(demo)
    before, states = contents(demo), []
    for writes in (0, 1, 2, 4, 7, 11, 16, 10**6):
        path = shutil.copyfile(demo.path, tmp_path / "victim.db")
        status = subprocess.run(
            [sys.executable, "-c", DYING, *map(str, [writes, command, path, *extra])], capture_output=True
        ).returncode
        backups.check(Workspace(path))
        states.append(contents(Workspace(path)))
        assert not (tmp_path / "copy.db").exists() or contents(Workspace(tmp_path / "copy.db")) == before
        if status != 9:
            break
    assert (status, len(states) > 1) == (0, True)
    assert all(state in (before, states[-1]) for state in states)


def test_a_full_disk_a_read_only_file_and_a_lock_each_say_so_and_change_nothing(demo, monkeypatch):
    before, connect = contents(demo), sqlite3.connect
    rows = pd.DataFrame({"plot": [f"{'x' * 500}{n}" for n in range(3000)]})

    def attempt(cause):
        with pytest.raises(Refusal, match=cause), demo.change("more") as change:
            change.insert("plots", rows)

    for pragma, cause in (("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")):
        with monkeypatch.context() as patch:
            patch.setattr(
                sqlite3,
                "connect",
                lambda *a, pragma=pragma, **k: connect(*a, **k).execute(f"PRAGMA {pragma}").connection,
            )
            attempt(cause)
    monkeypatch.setattr(connection, "WRITER_WAIT_S", 0.05)
    with Workspace(demo.path).change("holding the lock"):
        attempt("Another program is writing")
    assert contents(demo) == before


def test_writers_take_turns(empty):
    def add(name):
        for number in range(10):
            with Workspace(empty.path).change("add") as change:
                change.insert("plots", pd.DataFrame({"plot": [f"{name}{number}"]}))

    threads = [threading.Thread(target=add, args=(name,)) for name in "abc"]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert len(empty.records().plots) == 30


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
    for action in (backups.check, lambda workspace: backups.back_up(workspace, copy)):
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
        now - each for each in backups.thinned([now - dt.timedelta(hours=hours) for hours in range(24 * 400)], now)
    )
    assert 50 < len(kept) < 70
    assert kept[:20] == [dt.timedelta(hours=hours) for hours in range(20)]
    assert kept[-1].days > 360


def test_a_migration_is_preceded_by_a_backup(demo, monkeypatch):
    def m999_trial(db):
        db.execute("CREATE TABLE trial (id)")

    before = demo.path.read_bytes()
    monkeypatch.setattr(connection, "MIGRATIONS", [*schema.MIGRATIONS, m999_trial])
    Workspace(demo.path)
    (copy,) = user_folder("backups").rglob("*before upgrade.db")
    names = "SELECT name FROM sqlite_master WHERE name = 'trial'"
    assert (run_sql(copy, names), run_sql(demo.path, names), len(copy.read_bytes())) == ([], [("trial",)], len(before))


@pytest.mark.parametrize("version", sorted(folder.name for folder in FIXTURES.iterdir()))
def test_a_workspace_of_each_format_opens_whole(tmp_path, version):
    workspace = Workspace(shutil.copyfile(FIXTURES / f"{version}" / "workspace.db", tmp_path / "old.db"))
    backups.check(workspace)
    export_records(workspace.records(), tmp_path)
    for then in (FIXTURES / f"{version}").glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / then.name)[list(expected := pd.read_csv(then))], expected)
    models = run_sql(workspace.path, "SELECT recipe_hash FROM models")
    assert len(models) == 3
    assert all(load_model(workspace, recipe_hash).arrays for (recipe_hash,) in models)
    assert len(issued_outlooks(workspace)[0]) == len(forecast(workspace).cycles) > 0
    workspace.undo()


def test_a_delete_says_what_goes_with_it_and_a_merge_holds_against_old_files(demo):
    before, records = contents(demo), demo.records()
    predicted = count_deletions(demo, "plots", records.plots.index[:1])
    delete_rows(demo, "plots", records.plots.index[:1])
    assert predicted == {
        name: len(records[name]) - len(demo.records()[name]) for name in ("plots", "cycles", "operations")
    }
    demo.undo()
    merge_names(demo, "plots", ["P02"], "P01")
    load(demo, plots="plot,area_ha\nP02,7", cycles="cycle,plot,crop\nlate,P02,bok choy")
    merged = Workspace(demo.path).records()
    assert "P02" not in {*merged.plots["plot"], *merged.cycles["plot"]}
    assert merged.plots["area_ha"].iloc[0] == records.plots["area_ha"].iloc[0]
    assert merged.cycles["area_ha"][:-1].equals(records.cycles["area_ha"])
    demo.undo()
    demo.undo()
    assert contents(demo) == before


def test_the_product_opens_no_network_connection(demo, tmp_path):
    events = ("socket.connect", "socket.getaddrinfo", "socket.sendto")
    watcher = f"import os, sys; sys.addaudithook(lambda event, _: event in {events} and os._exit(7))"
    code = f"{watcher}; from cropyield_desktop.cli.main import main; main()"
    words = ["report", demo.path, "--as-of", "2025-10-15", "--out", tmp_path / "outlook.pdf"]
    subprocess.run([sys.executable, "-c", code, *map(str, words)], check=True)
    assert (tmp_path / "outlook.pdf").stat().st_size > 10_000
    assert len(issued_outlooks(demo)[1]) == 8
