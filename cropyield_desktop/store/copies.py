"""Verified copies of a workspace file, which is all that a backup is."""

import os
import re
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store.connection import Unusable, connect, pending_migrations

STAMP = "%Y-%m-%d %H.%M.%S.%f"
_PAGES_AT_ONCE = 2000


def identity(path: Path) -> str:
    """What a workspace shares with its backups, wherever it is moved and whatever it is called."""
    with connect(path) as connection:
        pending_migrations(connection, path)
        if not path.stat().st_size:
            raise Unusable(_("{path} is not a Crop Yield workspace.", path=path))
        row = connection.execute("SELECT revision FROM revisions WHERE table_name = 'identity'").fetchone()
    # It names a folder, so only letters and digits are taken from it.
    return re.sub(r"[^0-9a-f]", "", str(row and row[0]))[:16] or "unknown"


def damage_in(connection: sqlite3.Connection, job: Job = UNWATCHED) -> list[str]:
    connection.set_progress_handler(job.cancelled.is_set, 100_000)
    try:
        found = [text for (text,) in connection.execute("PRAGMA integrity_check(10)") if text != "ok"]
        orphans = connection.execute('SELECT DISTINCT "table", parent FROM pragma_foreign_key_check').fetchall()
    finally:
        job.check()
    return found + [
        _("Rows of {table} refer to {parent} that are gone.", table=table, parent=parent) for table, parent in orphans
    ]


def verified_copy(source: Path, target: Path, job: Job = UNWATCHED) -> None:
    """The copy takes its name only once it is whole and has passed the check, so it never displaces a better one."""
    draft = target.with_name(f".{os.getpid()}-{target.name}.part")
    try:
        with connect(source) as original, connect(draft, create=True, shown_as=target) as copy:
            # A draft that is cut short is thrown away, so it needs no journal.
            copy.execute("PRAGMA journal_mode = OFF")
            original.backup(
                copy, pages=_PAGES_AT_ONCE, progress=lambda _status, left, total: job.report(0.5 - left / total / 2)
            )
        with connect(draft, shown_as=source) as copy:
            if found := damage_in(copy, job):
                raise Unusable(_("{path} is damaged, so it was not copied: {cause}", path=source, cause=found[0]))
        draft.replace(target)
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def backup_folder(path: Path, root: Path | None = None) -> Path:
    folder = (root or user_folder("backups")) / identity(path)
    folder.mkdir(exist_ok=True)
    return folder


def safety_copy(path: Path, occasion: str) -> Path:
    """Before something that undo cannot take back. Thinning leaves these alone."""
    target = backup_folder(path) / f"{datetime.now():{STAMP}} {path.stem} before {occasion}.db"
    verified_copy(path, target)
    return target


def overwrite_in_place(source: Path, target: Path) -> None:
    """In one transaction and under SQLite's locks, so that another open program sees the old or the new."""
    with connect(target) as live, closing(sqlite3.connect(source)) as copy:
        # The backup call would wait for a lock for ever. This waits as long as any writer does.
        live.execute("BEGIN EXCLUSIVE")
        live.execute("COMMIT")
        copy.backup(live)
