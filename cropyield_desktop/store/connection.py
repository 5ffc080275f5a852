"""Opening a workspace file safely, and SQLite's failures in plain words."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.schema import APPLICATION_ID, MIGRATIONS

# A judgement: long enough to outlast another program's large import, and short enough not to seem hung.
WRITER_WAIT_S = 30.0
# SQLite's extended result codes hold the plain one in their lowest byte.
_PRIMARY_CODE_MASK = 0xFF


class Unusable(Refusal):
    """The file is damaged or no workspace, as opposed to one that is only locked or out of reach."""


class ReadOnly(Refusal):
    """The file, or the folder that its journal needs, may not be written to."""


@contextmanager
def connect(
    path: Path, *, create: bool = False, wait_s: float | None = None, shown_as: Path | None = None
) -> Iterator[sqlite3.Connection]:
    """A connection for one piece of work. None is kept open, so any thread or process can use the file.

    A failure that users can mend becomes a `Refusal`, which names the file, or `shown_as` in its place.
    """
    if not create and not path.is_file():
        raise Refusal(_("There is no workspace at {path}.", path=path))
    timeout_s = WRITER_WAIT_S if wait_s is None else wait_s
    try:
        with closing(sqlite3.connect(path, timeout=timeout_s, isolation_level=None)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            # Spilling a large import to the file early would lock readers out until it commits.
            connection.execute("PRAGMA cache_spill = OFF")
            yield connection
    except sqlite3.DatabaseError as error:
        refusal = _refusal_for(error, shown_as or path)
        if refusal is None:
            raise
        raise refusal from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Commit the enclosed writes together, or none of them if the block raises. Other writers wait meanwhile."""
    # IMMEDIATE makes writers queue; a deferred transaction that has already read would fail at once instead.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def applied_migrations(connection: sqlite3.Connection, path: Path) -> set[str]:
    """The names of the migrations that the file has had, which are none for a new one.

    Refuses other programs' files and newer formats, writing nothing.
    """
    (application_id,) = connection.execute("PRAGMA application_id").fetchone()
    if application_id != APPLICATION_ID:
        if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise Unusable(_("{path} is not a Crop Yield workspace.", path=path))
        return set()
    applied = {name for (name,) in connection.execute("SELECT name FROM _sqlite_migrations")}
    if applied - {migration.__name__ for migration in MIGRATIONS}:
        raise Refusal(_("{path} was saved by a newer version. Install that version to open it.", path=path))
    return applied


def _refusal_for(error: sqlite3.DatabaseError, path: Path) -> Refusal | None:
    """The failure in plain words, or None if it can only be a fault of this program."""
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
    # A table that has gone, or text that is not UTF-8, is damage that SQLite gives no code of its own.
    if re.match(r"no such (table|column)|Could not decode", str(error)):
        code = sqlite3.SQLITE_CORRUPT
    locked = _("Another program is writing to this workspace. Try again when it has finished.")
    causes = {
        sqlite3.SQLITE_BUSY: locked,
        sqlite3.SQLITE_LOCKED: locked,
        sqlite3.SQLITE_FULL: _("The disk is full."),
        sqlite3.SQLITE_IOERR: _("The disk could not be read or written. It may be full or unplugged."),
        sqlite3.SQLITE_READONLY: _("The file or its folder is read-only."),
        sqlite3.SQLITE_CANTOPEN: _("The file cannot be opened. Check that its folder exists and may be written to."),
        sqlite3.SQLITE_NOTADB: _("This file is not a Crop Yield workspace."),
        sqlite3.SQLITE_CORRUPT: _("The workspace is damaged. Restore it from a backup."),
        sqlite3.SQLITE_CONSTRAINT: _("The change conflicts with the stored records ({detail}).", detail=error),
    }
    if code not in causes:
        return None
    kinds = {
        sqlite3.SQLITE_CORRUPT: Unusable,
        sqlite3.SQLITE_NOTADB: Unusable,
        sqlite3.SQLITE_READONLY: ReadOnly,
        sqlite3.SQLITE_CANTOPEN: ReadOnly,
    }
    kind = kinds.get(code, Refusal)
    return kind(_("{path}: {cause} Nothing was changed.", path=path, cause=causes[code]))
