"""Opening a workspace file safely, and SQLite's failures in plain words."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.schema import APPLICATION_ID, MIGRATIONS

WRITER_WAIT_S = 30.0


class Unusable(Refusal):
    """The file is damaged or no workspace, as opposed to one that is only locked or out of reach."""


@contextmanager
def connect(
    path: Path, *, create: bool = False, wait_s: float | None = None, shown_as: Path | None = None
) -> Iterator[sqlite3.Connection]:
    """A connection for one piece of work. None is kept open, so any thread or process can use the file."""
    try:
        if not create and not path.is_file():
            raise Refusal(_("There is no workspace at {path}.", path=path))
        timeout = WRITER_WAIT_S if wait_s is None else wait_s
        with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            # Spilling a large import to the file early would lock readers out until it commits.
            connection.execute("PRAGMA cache_spill = OFF")
            yield connection
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # A table that has gone, or text that is not UTF-8, is damage that SQLite gives no code of its own.
        if re.match(r"no such (table|column)|Could not decode", str(error)):
            code = sqlite3.SQLITE_CORRUPT
        if (cause := _cause(code, error)) is None:
            raise
        kind = Unusable if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else Refusal
        raise kind(_("{path}: {cause} Nothing was changed.", path=shown_as or path, cause=cause)) from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    # IMMEDIATE makes writers queue; a deferred transaction that has already read would fail at once instead.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def pending_migrations(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether the file is in an older format. Refuses other programs' files and newer formats, writing nothing."""
    ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    if not ours and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise Unusable(_("{path} is not a Crop Yield workspace.", path=path))
    applied = {name for (name,) in connection.execute("SELECT name FROM _sqlite_migrations")} if ours else set()
    known = {migration.__name__ for migration in MIGRATIONS}
    if applied - known:
        raise Refusal(_("{path} was saved by a newer version. Install that version to open it.", path=path))
    return applied != known


def migrate(connection: sqlite3.Connection) -> None:
    # Here and not above, to spare every start that has nothing to migrate.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("cropyield")
    for migration in MIGRATIONS:
        migrations()(migration)
    with transaction(connection):
        migrations.apply(Database(connection, execute_plugins=False))


def _cause(code: int, error: sqlite3.DatabaseError) -> str | None:
    locked = _("Another program is writing to this workspace. Try again when it has finished.")
    return {
        sqlite3.SQLITE_BUSY: locked,
        sqlite3.SQLITE_LOCKED: locked,
        sqlite3.SQLITE_FULL: _("The disk is full."),
        sqlite3.SQLITE_IOERR: _("The disk could not be read or written. It may be full or unplugged."),
        sqlite3.SQLITE_READONLY: _("The file or its folder is read-only."),
        sqlite3.SQLITE_CANTOPEN: _("The file cannot be opened. Check that its folder exists and may be written to."),
        sqlite3.SQLITE_NOTADB: _("This file is not a Crop Yield workspace."),
        sqlite3.SQLITE_CORRUPT: _("The workspace is damaged. Restore it from a backup."),
        sqlite3.SQLITE_CONSTRAINT: _("The change conflicts with the stored records ({detail}).", detail=error),
    }.get(code)
