"""Bringing a workspace file to the present format: wholly, or not at all."""

from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.connection import Unusable, applied_migrations, connect, transaction
from cropyield_desktop.store.copies import safety_copy
from cropyield_desktop.store.schema import MIGRATIONS


def ensure_present_format(path: Path, *, create: bool) -> None:
    """Make the file a workspace if it is to be created, or upgrade it if it is of an earlier format.

    Refuses, and leaves the file as it was, if it is no workspace, is of a newer format or cannot be upgraded.
    """
    with connect(path, create=create) as connection:
        if not create and not path.stat().st_size:
            raise Refusal(_("{path} is not a Crop Yield workspace.", path=path))
        applied = applied_migrations(connection, path)
    if not applied:
        _migrate(path)
    elif len(applied) < len(MIGRATIONS):
        _upgrade(path)


def _upgrade(path: Path) -> None:
    failure = _("{path} was saved by an earlier version. It must be upgraded to open, and that failed.", path=path)
    try:
        _copy_and_migrate(path)
    except Unusable as damage:
        raise Unusable(f"{failure}\n{damage}") from damage
    except Refusal as refusal:
        raise Refusal(f"{failure}\n{refusal}") from refusal
    except OSError as error:
        cause = _("{path} cannot be written: {cause}.", path=error.filename, cause=error.strerror)
        raise Refusal(f"{failure}\n{cause}") from error


def _copy_and_migrate(path: Path) -> None:
    copy = safety_copy(path, "upgrade")
    try:
        _migrate(path)
    except Refusal:
        # The workspace is as it was, and each new attempt would leave another copy.
        copy.unlink()
        raise


def _migrate(path: Path) -> None:
    """Apply the migrations that the file lacks, in one transaction."""
    # Here and not above, to spare every start that has nothing to migrate.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("cropyield")
    for migration in MIGRATIONS:
        migrations()(migration)
    with connect(path) as connection, transaction(connection):
        migrations.apply(Database(connection, execute_plugins=False))
