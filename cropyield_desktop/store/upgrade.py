"""Bringing a workspace file to the present format: wholly, or not at all."""

import hashlib
import shutil
import tempfile
import threading
import weakref
from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.connection import ReadOnly, Unusable, applied_migrations, connect, transaction
from cropyield_desktop.store.copies import safety_copy, verified_copy
from cropyield_desktop.store.revisions import read_revisions
from cropyield_desktop.store.schema import MIGRATIONS


class UpgradedCopy:
    """A temporary copy in the present format, through which a file that may not be upgraded is read."""

    def __init__(self, original: Path) -> None:
        self._original = original
        self._folder = Path(tempfile.mkdtemp(prefix="cropyield-"))
        self._copying = threading.Lock()
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def current_path(self) -> Path:
        """The copy. It is made again once the original has changed, as when a colleague may write to it."""
        with self._copying:
            copy = self._folder / f"{_name_of_contents(self._original)}.db"
            if not copy.exists():
                draft = copy.with_suffix(".draft")
                verified_copy(self._original, draft)
                migrate(draft)
                draft.replace(copy)
            return copy


def is_of_earlier_format(path: Path) -> bool:
    """Whether the workspace lacks some migration. Refuses a file that is no workspace, or is of a newer format."""
    with connect(path) as connection:
        applied = applied_migrations(connection, path)
    if not applied:
        raise Refusal(_("{path} is not a Crop Yield workspace.", path=path))
    return len(applied) < len(MIGRATIONS)


def create_if_blank(path: Path) -> None:
    """Make an empty workspace, if there is no file or it holds nothing."""
    with connect(path, create=True) as connection:
        is_blank = not applied_migrations(connection, path)
    if is_blank:
        migrate(path)


def upgrade_in_place(path: Path) -> Path:
    """Upgrade the file, and return the copy that was kept of it. A refusal, such as `ReadOnly`, leaves it as it was."""
    failure = _("{path} was saved by an earlier version. It must be upgraded to open, and that failed.", path=path)
    try:
        return _copy_and_migrate(path)
    except ReadOnly:
        raise
    except Unusable as damage:
        raise Unusable(f"{failure}\n{damage}") from damage
    except Refusal as refusal:
        raise Refusal(f"{failure}\n{refusal}") from refusal
    except OSError as error:
        cause = _("{path} cannot be written: {cause}.", path=error.filename, cause=error.strerror)
        raise Refusal(f"{failure}\n{cause}") from error


def migrate(path: Path) -> None:
    """Apply the migrations that the file lacks, in one transaction."""
    # Here and not above, to spare every start that has nothing to migrate.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("cropyield")
    for migration in MIGRATIONS:
        migrations()(migration)
    with connect(path) as connection, transaction(connection):
        migrations.apply(Database(connection, execute_plugins=False))


def _copy_and_migrate(path: Path) -> Path:
    copy = safety_copy(path, "upgrade")
    try:
        migrate(path)
    except Refusal:
        # The workspace is as it was, and each new attempt would leave another copy.
        copy.unlink()
        raise
    return copy


def _name_of_contents(path: Path) -> str:
    """A name that differs after any program has changed the workspace."""
    with connect(path) as connection:
        revisions = read_revisions(connection)
    return hashlib.sha256(repr(sorted(revisions.items())).encode()).hexdigest()
