import contextlib
import shutil
import sqlite3
import subprocess
import sys
import threading

import pandas as pd
import pytest

from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.store import backups, connection
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import contents, load, write_files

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


@pytest.mark.parametrize("command", ["import", "undo", "train", "backup"])
def test_being_killed_at_any_write_leaves_the_state_before_or_after(demo, tmp_path, command):
    files = write_files(tmp_path / "in", plots="plot,latitude\nP01,9\nNew,1")
    extra = {"import": files, "train": ["--model", "average"], "backup": [tmp_path / "copy.db"]}.get(command, [])
    load(demo, contracts="buyer,crop,week_start,quantity_kg\nB,kale,2025-01-06,1")
    backups.back_up_if_due(demo)
    before, states = contents(demo), []
    for writes in (0, 1, 2, 4, 7, 11, 16, 10**6):
        path = shutil.copyfile(demo.path, tmp_path / "victim.db")
        status = subprocess.run(
            [sys.executable, "-c", DYING, *map(str, [writes, command, path, *extra])], capture_output=True
        ).returncode
        backups.check(path)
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
    ("statement", "cause"),
    [
        ("INSERT INTO _sqlite_migrations VALUES (99, 'cropyield', 'm999_later', 'now')", "newer version"),
        ("PRAGMA application_id = 5", "not a Crop Yield workspace"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(empty, statement, cause):
    with contextlib.closing(sqlite3.connect(empty.path, isolation_level=None)) as connection:
        connection.execute(statement)
    before = empty.path.read_bytes()
    with pytest.raises(Refusal, match=cause):
        Workspace(empty.path, create=True)
    assert empty.path.read_bytes() == before
