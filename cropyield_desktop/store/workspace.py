"""One workspace file: its records, and the single path by which they change."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store import undo as history
from cropyield_desktop.store.change import NO_CORRECTIONS, Change
from cropyield_desktop.store.connection import Unusable, connect, migrate, pending_migrations, transaction
from cropyield_desktop.store.copies import safety_copy
from cropyield_desktop.store.frame_cache import FrameCache, records_revision


class Workspace:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path.absolute()
        self._cache = FrameCache()
        self._reading = threading.Lock()
        with connect(self.path, create=create) as connection:
            if not create and not self.path.stat().st_size:
                raise Refusal(_("{path} is not a Crop Yield workspace.", path=path))
            if pending_migrations(connection, self.path):
                if connection.execute("PRAGMA application_id").fetchone()[0]:
                    safety_copy(self.path, "upgrade")
                migrate(connection)

    def records(self) -> Records:
        """All tables at one moment. Those that have not changed since the last call are not read again."""
        with self._reading, connect(self.path) as connection:
            connection.execute("BEGIN")
            try:
                return self._cache.read(connection)
            except (ValueError, TypeError) as error:
                cause = _("The workspace is damaged. Restore it from a backup.")
                raise Unusable(f"{self.path}: {cause} ({error})") from error

    def corrections(self) -> pd.DataFrame:
        """The cells that were edited in the app."""
        with connect(self.path) as connection:
            return pd.DataFrame(connection.execute("SELECT * FROM corrections"), columns=["id", *NO_CORRECTIONS])

    def revisions(self, wait_s: float | None = None) -> dict[str, str]:
        """A token for each table, which differs after any program has changed that table."""
        with connect(self.path, wait_s=wait_s) as connection:
            return dict(connection.execute("SELECT * FROM revisions"))

    def records_revision(self, wait_s: float | None = None) -> str:
        """The `revision` that `records()` would have now, without reading them."""
        return records_revision(self.revisions(wait_s))

    @contextmanager
    def change(self, label: str) -> Iterator[Change]:
        """One user action: one transaction, one undo step and one notice of change.

        Other writers wait meanwhile, so what `records()` gives inside the block is what the change applies to.
        """
        with self.writing() as connection, history.recording(connection, label) as touched:
            yield Change(connection)
        self._cache.last_change = touched

    @contextmanager
    def writing(self, notice: str | None = None, wait_s: float | None = None) -> Iterator[sqlite3.Connection]:
        """A transaction for the store's own modules. Outside `change`, what it writes is no undo step."""
        with connect(self.path, wait_s=wait_s) as connection, transaction(connection):
            yield connection
            if notice:
                history.mark_changed(connection, notice)

    def undo(self, *, redo: bool = False) -> str:
        """Reverse the last change, or the last undo, and return its label."""
        with connect(self.path) as connection:
            # Rows are put back by deleting and inserting them, which must not cascade.
            connection.execute("PRAGMA foreign_keys = OFF")
            with transaction(connection):
                step = history.next_step(connection, redo=redo)
                if step is None:
                    raise Refusal(_("There is nothing to redo.") if redo else _("There is nothing to undo."))
                history.reverse(connection, step[0])
                return step[1]

    def undo_label(self, *, redo: bool = False) -> str | None:
        with connect(self.path) as connection:
            step = history.next_step(connection, redo=redo)
            return step[1] if step else None

    @property
    def simulated(self) -> bool:
        return bool(self.documents("settings").get("simulated"))

    def documents(self, kind: str) -> dict[str, Any]:
        """Settings and results that travel with the workspace, by name."""
        with connect(self.path) as connection:
            rows = connection.execute("SELECT name, body FROM documents WHERE kind = ? ORDER BY name", (kind,))
            return {name: json.loads(body) for name, body in rows}

    def save_document(self, kind: str, name: str, body: object) -> None:
        """Keep anything that JSON can hold. None removes it."""
        with self.writing(kind) as connection:
            connection.execute("DELETE FROM documents WHERE kind = ? AND name = ?", (kind, name))
            if body is not None:
                connection.execute("INSERT INTO documents VALUES (?, ?, ?)", (kind, name, json.dumps(body)))
