"""One workspace file: its records, and the single path by which they change."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.connection import ReadOnly, Unusable, connect, transaction
from cropyield_desktop.store.frame_cache import FrameCache
from cropyield_desktop.store.revisions import mark_changed, read_revisions, records_revision
from cropyield_desktop.store.undo import Step, next_step, recording, reverse
from cropyield_desktop.store.upgrade import UpgradedCopy, create_if_blank, is_of_earlier_format, upgrade_in_place


class Workspace:
    """An opened workspace. It holds no connection, so threads may share it.

    A file of an earlier format is upgraded. If it is read-only, or `upgrade` is False, it is left as it is, and is
    read through an upgraded copy that refuses all changes.
    """

    def __init__(self, path: Path, *, create: bool = False, upgrade: bool = True) -> None:
        self.path = path.absolute()
        self.kept_before_upgrade: Path | None = None
        """The copy of the file as it was, if this opening upgraded it."""
        self._upgraded_copy: UpgradedCopy | None = None
        self._cache = FrameCache()
        # Each has whether it was undone here and not made here. An id alone can come again after a restore.
        self._own_steps: set[tuple[Step, bool]] = set()
        self._reading = threading.Lock()
        if create:
            create_if_blank(self.path)
        if is_of_earlier_format(self.path):
            if upgrade:
                with suppress(ReadOnly):
                    self.kept_before_upgrade = upgrade_in_place(self.path)
            if not self.kept_before_upgrade:
                self._upgraded_copy = UpgradedCopy(self.path)

    @contextmanager
    def connect(self, wait_s: float | None = None) -> Iterator[sqlite3.Connection]:
        """A connection for one piece of work, for the store's own modules."""
        path = self._upgraded_copy.current_path() if self._upgraded_copy else self.path
        with connect(path, wait_s=wait_s, shown_as=self.path) as connection:
            if self._upgraded_copy:
                connection.execute("PRAGMA query_only = ON")
            yield connection

    def records(self) -> Records:
        """All tables at one moment. Those that have not changed since the last call are not read again."""
        with self._reading, self.connect() as connection:
            # One transaction, so that no writer comes between two tables.
            connection.execute("BEGIN")
            try:
                return self._cache.read(connection)
            except (ValueError, TypeError) as error:
                # A stored value is not of its column's type.
                cause = _("The workspace is damaged. Restore it from a backup.")
                raise Unusable(f"{self.path}: {cause} ({error})") from error

    def revisions(self, wait_s: float | None = None) -> dict[str, str]:
        """A token for each table, which differs after any program has changed that table."""
        with self.connect(wait_s) as connection:
            return read_revisions(connection)

    def records_revision(self, wait_s: float | None = None) -> str:
        """The `revision` that `records()` would have now, without reading them."""
        return records_revision(self.revisions(wait_s))

    @contextmanager
    def change(self, label: str, day: pd.Timestamp | None = None) -> Iterator[Change]:
        """One user action on that day: one transaction, one undo step and one notice of change.

        Other writers wait meanwhile, so what `records()` gives inside the block is what the change applies to.
        """
        with self.writing() as connection, recording(connection, label) as (step, touched):
            yield Change(connection, step.change_id, day)
        self._cache.last_change = touched
        if touched:
            self._own_steps.add((step, False))

    @contextmanager
    def writing(self, notice: str | None = None, wait_s: float | None = None) -> Iterator[sqlite3.Connection]:
        """A transaction for the store's own modules. Outside `change`, what it writes is no undo step.

        `notice` names what is written, which gets a new token in `revisions`.
        """
        with self.connect(wait_s) as connection, transaction(connection):
            yield connection
            if notice:
                mark_changed(connection, notice)

    def undo(self, *, redo: bool = False, only: Step | None = None) -> str:
        """Reverse the last change, or the last undo, and return its label. Refuses if that is not the step `only`."""
        with self.connect() as connection:
            # Rows are put back by deleting and inserting them, which must not cascade.
            connection.execute("PRAGMA foreign_keys = OFF")
            with transaction(connection):
                step = next_step(connection, redo=redo)
                if step is None:
                    raise Refusal(_("There is nothing to redo.") if redo else _("There is nothing to undo."))
                if only and step != only:
                    raise Refusal(_("Someone has just changed the records. Look at them, and try again."))
                reverse(connection, step.change_id)
        if not redo:
            self._own_steps.add((step, True))
        return step.label

    def next_step(self, *, redo: bool = False) -> Step | None:
        """The change that `undo` would reverse, or None if there is none."""
        with self.connect() as connection:
            return next_step(connection, redo=redo)

    def is_own(self, step: Step, *, redo: bool = False) -> bool:
        """Whether what `undo` would reverse of this step was done through this opening of the workspace."""
        return (step, redo) in self._own_steps

    @property
    def simulated(self) -> bool:
        """Whether the records are the demonstration's, and no real farm's."""
        return bool(self.documents("settings").get("simulated"))

    def documents(self, kind: str, wait_s: float | None = None) -> dict[str, Any]:
        """Settings and results that travel with the workspace, by name."""
        with self.connect(wait_s) as connection:
            rows = connection.execute("SELECT name, body FROM documents WHERE kind = ? ORDER BY name", (kind,))
            return {name: json.loads(body) for name, body in rows}

    def save_document(self, kind: str, name: str, body: object) -> None:
        """Keep anything that JSON can hold. None removes it."""
        with self.writing(kind) as connection:
            connection.execute("DELETE FROM documents WHERE kind = ? AND name = ?", (kind, name))
            if body is not None:
                connection.execute("INSERT INTO documents VALUES (?, ?, ?)", (kind, name, json.dumps(body)))
