"""Verified copies of a workspace file, which is all that a backup is."""

import hashlib
import os
import platform
import re
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from cropyield_desktop.runtime.files import new_draft
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store.connection import Unusable, applied_migrations, connect

# It sorts by time, and has no colon, which Windows forbids in a name.
TIME_IN_NAME = "%Y-%m-%d %H.%M.%S.%f"
# The schema makes an identity of eight random bytes, in hexadecimal.
_IDENTITY_LENGTH = 16
# Enough hexadecimal digits to tell the few copies of one workspace apart.
_PLACE_CODE_LENGTH = 8
# Where SQLite's file header counts the transactions that have written to the file.
_CHANGE_COUNTER_BYTES = slice(24, 28)
# Judgements of how much work may pass between chances to cancel. With SQLite's usual page, this is 8 MB.
_PAGES_AT_ONCE = 2000
_INSTRUCTIONS_AT_ONCE = 100_000
# Enough to tell one damaged table from a damaged file.
_MAX_DAMAGE_LISTED = 10
# Of a verified copy's progress. The rest is the check.
_COPYING_SHARE = 0.5


def identity(path: Path) -> str:
    """What a workspace shares with its backups, wherever it is moved and whatever it is called.

    Refuses a file that is no workspace, or is of a newer format.
    """
    with connect(path) as connection:
        if not applied_migrations(connection, path):
            raise Unusable(_("{path} is not a Crop Yield workspace.", path=path))
        row = connection.execute("SELECT revision FROM revisions WHERE table_name = 'identity'").fetchone()
    stored = str(row[0]) if row else ""
    # It names a folder, so only hexadecimal digits are taken from it.
    return re.sub(r"[^0-9a-f]", "", stored)[:_IDENTITY_LENGTH] or "unknown"


def is_untouched_copy(path: Path) -> bool:
    """Whether the file is as `verified_copy` wrote it, in one transaction. A workspace has had several."""
    with path.open("rb") as file:
        header = file.read(_CHANGE_COUNTER_BYTES.stop)
    return int.from_bytes(header[_CHANGE_COUNTER_BYTES], "big") == 1


def mark_as_in_use(path: Path) -> None:
    """Write to the file without changing its contents, so that it is no longer an untouched copy."""
    with connect(path) as connection:
        connection.execute("PRAGMA user_version = 0")


def damage_in(connection: sqlite3.Connection, job: Job = UNWATCHED) -> list[str]:
    """A line for each fault that SQLite finds in the file, and for each table with rows that refer to nothing."""
    connection.set_progress_handler(job.cancelled.is_set, _INSTRUCTIONS_AT_ONCE)
    try:
        findings = connection.execute(f"PRAGMA integrity_check({_MAX_DAMAGE_LISTED})").fetchall()
        orphans = connection.execute('SELECT DISTINCT "table", parent FROM pragma_foreign_key_check').fetchall()
    finally:
        # Cancelling interrupts SQLite with an error, which this replaces.
        job.check()
    lines = [text for (text,) in findings if text != "ok"]
    for table, parent in orphans:
        lines.append(_("Rows of {table} refer to {parent} that are gone.", table=table, parent=parent))
    return lines


def verified_copy(source: Path, target: Path, job: Job = UNWATCHED, *, shown_as: Path | None = None) -> None:
    """Copy a workspace. The copy takes its name only once it has passed the check, so it displaces no better one."""

    def report(_status: int, pages_left: int, page_count: int) -> None:
        job.report(_COPYING_SHARE * (1 - pages_left / page_count))

    draft = new_draft(target)
    try:
        with connect(source) as original, connect(draft, create=True, shown_as=shown_as or target) as copy:
            # A draft that is cut short is thrown away, so it needs no journal.
            copy.execute("PRAGMA journal_mode = OFF")
            original.backup(copy, pages=_PAGES_AT_ONCE, progress=report)
        with connect(draft, shown_as=source) as copy:
            damage = damage_in(copy, job)
        if damage:
            raise Unusable(_("{path} is damaged, so it was not copied: {cause}", path=source, cause=damage[0]))
        draft.replace(target)
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def backup_folder(path: Path, root: Path | None = None) -> Path:
    """This file's own folder under `root`, or else among the user's backups. It is created on first use.

    The folders of a workspace's copies, and of the places where it was before, lie beside it.
    """
    family_folder = (root or user_folder("backups")) / identity(path)
    # Without its parents: a stick that is not there must not become a folder on the disk.
    family_folder.mkdir(exist_ok=True)
    folder = family_folder / _name_of_place(path)
    folder.mkdir(exist_ok=True)
    return folder


def safety_copy(path: Path, occasion: str) -> Path:
    """Copy the workspace before something that undo cannot take back, and return the copy. Thinning leaves it alone."""
    target = backup_folder(path) / f"{datetime.now():{TIME_IN_NAME}} {path.stem} before {occasion}.db"
    verified_copy(path, target)
    return target


def overwrite_in_place(source: Path, target: Path) -> None:
    """Give `target` the contents of `source` in one transaction, so another open program sees the old or the new."""
    with connect(target) as live, closing(sqlite3.connect(source)) as copy:
        # The backup call would wait for a lock for ever. This waits as long as any writer does.
        live.execute("BEGIN EXCLUSIVE")
        live.execute("COMMIT")
        copy.backup(live)


def _name_of_place(path: Path) -> str:
    """The file's name, and a code for its folder and computer. Two computers may share one stick for backups."""
    real_path = path.resolve()
    place = f"{platform.node()} {os.path.normcase(real_path)}"
    code = hashlib.sha256(os.fsencode(place)).hexdigest()[:_PLACE_CODE_LENGTH]
    return f"{real_path.stem} {code}"
