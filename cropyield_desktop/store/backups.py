"""Backing up, by hand and automatically, restoring, and checking for damage."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from cropyield_desktop.runtime.files import new_draft
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import read_preferences, save_preference
from cropyield_desktop.store.connection import Unusable, connect
from cropyield_desktop.store.copies import (
    TIME_IN_NAME,
    backup_folder,
    damage_in,
    identity,
    is_untouched_copy,
    mark_as_in_use,
    overwrite_in_place,
    safety_copy,
    verified_copy,
)
from cropyield_desktop.store.upgrade import migrate
from cropyield_desktop.store.workspace import Workspace

# The most work that a damaged workspace can cost.
BACKUP_EVERY = timedelta(hours=1)
# Up to each age, the newest backup of each period is kept. The moments of one period are alike in that format.
_THINNING = (
    (timedelta(days=1), "%Y %j %H"),  # hourly
    (timedelta(days=14), "%Y %j"),  # daily
    (timedelta(weeks=10), "%G %V"),  # weekly
    (timedelta(days=730), "%Y %m"),  # monthly
    (timedelta.max, "%Y"),  # yearly
)
# The newest few stay even within one hour, since the very newest may hold the mistake that is to be taken back.
_NEWEST_ALWAYS_KEPT = 3
_AUTOMATIC_ENDING = " automatic.db"
_TIME_IN_NAME_LENGTH = len("2025-01-31 12.00.00.000000")


def back_up(workspace: Workspace, target: Path, job: Job = UNWATCHED) -> None:
    """Write a verified copy. Refuses to replace any file but an earlier backup of this workspace."""
    if not _may_be_replaced(target, workspace):
        raise Refusal(_("{path} exists and is not a backup of this workspace, so it was left alone.", path=target))
    # Reading finds damage that SQLite's own check passes, such as a date that is none.
    workspace.records()
    verified_copy(workspace.path, target, job)


def back_up_if_due(workspace: Workspace, job: Job = UNWATCHED, every: timedelta = BACKUP_EVERY) -> None:
    """Make an automatic backup in the user's folder and in the second place, wherever the last is old and differs.

    A failure is a note, and never stops other work.
    """
    now = datetime.now()
    revisions = _revisions_worth_keeping(workspace.path)
    if not revisions:
        return
    second = second_place(workspace)
    roots = [None, second] if second else [None]
    for root in roots:
        try:
            folder = backup_folder(workspace.path, root)
            earlier = _automatic_backups(folder)
            if _is_due(earlier, revisions, now, every):
                back_up(workspace, folder / f"{now:{TIME_IN_NAME}} {workspace.path.stem}{_AUTOMATIC_ENDING}", job)
                _thin_out(earlier, now)
        except (Refusal, OSError) as error:
            place = root or _("your own folder")
            cause = error.strerror if isinstance(error, OSError) else error
            job.on_note(_("No automatic backup was made in {place}. {cause}", place=place, cause=cause))


def kept_by_thinning(moments: list[datetime], now: datetime) -> set[datetime]:
    """The moments whose backups stay: every hour's for a day, then daily, weekly, monthly and yearly ones."""
    oldest_first = sorted(moments)
    newest_of_period = {_thinning_period(moment, now): moment for moment in oldest_first}
    return {*newest_of_period.values(), *oldest_first[-_NEWEST_ALWAYS_KEPT:]}


def second_place(workspace: Workspace) -> Path | None:
    """The folder, such as a USB stick, that also gets this workspace's automatic backups, if the user chose one."""
    folder = read_preferences().get(_second_place_preference(workspace))
    return Path(folder) if folder else None


def set_second_place(workspace: Workspace, folder: str) -> None:
    """Choose the `second_place`, or with the empty text, none. Refuses a folder that is not there."""
    if folder and not Path(folder).is_dir():
        raise Refusal(_("There is no folder {path}.", path=folder))
    save_preference(_second_place_preference(workspace), str(Path(folder).absolute()) if folder else "")


def restore(backup: Path, path: Path) -> Path | None:
    """Put a backup in the workspace's place. Returns where the file that was there has been kept, if there was one."""
    # Refuses whatever is no workspace.
    identity(backup)
    if path.exists() and path.samefile(backup):
        raise Refusal(_("The backup and the workspace are the same file."))
    draft = new_draft(path)
    try:
        verified_copy(backup, draft, shown_as=path)
        migrate(draft)
        mark_as_in_use(draft)
        # Nothing is replaced until every table of the backup has been read.
        Workspace(draft).records()
        return _put_in_place(draft, path, backup.suffix)
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def check(path: Path, job: Job = UNWATCHED) -> None:
    """Refuses, naming the damage, unless the file is sound and every table can be read. It changes nothing."""
    workspace = Workspace(path, upgrade=False)
    with connect(path) as connection:
        damage = damage_in(connection, job)
    if damage:
        raise Unusable("\n".join([_("The workspace is damaged. Restore it from a backup."), *damage]))
    workspace.records()


def _may_be_replaced(target: Path, workspace: Workspace) -> bool:
    if not target.exists() or not target.stat().st_size:
        return True
    if target.samefile(workspace.path):
        return False
    try:
        return identity(target) == identity(workspace.path) and is_untouched_copy(target)
    except Unusable:
        return False


def _revisions_worth_keeping(path: Path) -> dict[str, str]:
    """Stored models can be trained again, so they alone are no reason for a backup. A damaged file equals no other."""
    try:
        with connect(path) as connection:
            return dict(connection.execute("SELECT * FROM revisions WHERE table_name NOT IN ('models', 'identity')"))
    except Unusable:
        return {"damaged": str(path)}


def _automatic_backups(folder: Path) -> dict[datetime, Path]:
    """By the moment in each one's name. A file that the user has put there or renamed has none, and is left alone."""
    by_moment = {}
    for path in sorted(folder.glob(f"*{_AUTOMATIC_ENDING}")):
        with suppress(ValueError):
            by_moment[datetime.strptime(path.name[:_TIME_IN_NAME_LENGTH], TIME_IN_NAME)] = path
    return by_moment


def _is_due(earlier: dict[datetime, Path], revisions: dict[str, str], now: datetime, every: timedelta) -> bool:
    if not earlier:
        return True
    latest = max(earlier)
    # One dated in the future, by a clock that was wrong, is not recent.
    is_recent = timedelta() <= now - latest < every
    return not is_recent and _revisions_worth_keeping(earlier[latest]) != revisions


def _thinning_period(moment: datetime, now: datetime) -> tuple[timedelta, str]:
    age_limit, period_format = next(rule for rule in _THINNING if now - moment <= rule[0])
    return age_limit, f"{moment:{period_format}}"


def _thin_out(earlier: dict[datetime, Path], now: datetime) -> None:
    """Remove the earlier backups that are not needed beside the one made now."""
    kept = kept_by_thinning([*earlier, now], now)
    for moment, path in earlier.items():
        if moment not in kept:
            path.unlink()


def _second_place_preference(workspace: Workspace) -> str:
    # Kept with the user and not in the workspace: a drive letter means nothing on another computer.
    return f"second place {identity(workspace.path)}"


def _put_in_place(draft: Path, path: Path, backup_suffix: str) -> Path | None:
    """Returns where the file that was at the path has been kept."""
    if not path.exists():
        _replace_file(draft, path)
        return None
    try:
        kept = safety_copy(path, "restore")
    except Unusable:
        # Damage can leave a workspace unrecognisable, so only its name tells it from someone's other file.
        if path.suffix.lower() not in (".db", ".sqlite", backup_suffix.lower()):
            raise
        kept = path.with_name(f"{path.name} damaged {datetime.now():{TIME_IN_NAME}}")
        shutil.copyfile(path, kept)
        _replace_file(draft, path)
    else:
        overwrite_in_place(draft, path)
    return kept


def _replace_file(draft: Path, path: Path) -> None:
    # A journal left by the old file would be played into the new one.
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    draft.replace(path)
