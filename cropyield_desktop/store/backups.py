"""Backing up, by hand and by itself, restoring, and checking."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import read_preferences, save_preference
from cropyield_desktop.store.connection import Unusable, connect
from cropyield_desktop.store.copies import (
    STAMP,
    backup_folder,
    damage_in,
    identity,
    overwrite_in_place,
    safety_copy,
    verified_copy,
)
from cropyield_desktop.store.workspace import Workspace

BACKUP_EVERY = timedelta(hours=1)
# Up to this age, the newest backup of each such period is kept.
_THINNING = (
    (timedelta(days=1), "%Y %j %H"),
    (timedelta(days=14), "%Y %j"),
    (timedelta(weeks=10), "%G %V"),
    (timedelta(days=730), "%Y %m"),
    (timedelta.max, "%Y"),
)
_ALWAYS_KEPT = 3
_AUTOMATIC = " automatic.db"


def back_up(workspace: Workspace, target: Path, job: Job = UNWATCHED) -> None:
    if (
        target.exists()
        and target.stat().st_size
        and (target.samefile(workspace.path) or not _is_copy_of(target, workspace))
    ):
        raise Refusal(_("{path} exists and is not a backup of this workspace, so it was left alone.", path=target))
    workspace.records()
    verified_copy(workspace.path, target, job)


def back_up_if_due(workspace: Workspace, job: Job = UNWATCHED, every: timedelta = BACKUP_EVERY) -> None:
    """In the user's folder and in the second place. A failure is a note, and never stops other work."""
    now, revisions = datetime.now(), _kept_revisions(workspace.path)
    for root in (None, *filter(None, [second_place(workspace)])) if revisions else ():
        try:
            folder = backup_folder(workspace.path, root)
            copies = {
                datetime.strptime(path.name[:26], STAMP): path for path in sorted(folder.glob(f"[0-9]*{_AUTOMATIC}"))
            }
            if copies and (
                timedelta() <= now - max(copies) < every or _kept_revisions(copies[max(copies)]) == revisions
            ):
                continue
            back_up(workspace, folder / f"{now:{STAMP}} {workspace.path.stem}{_AUTOMATIC}", job)
            for moment in set(copies) - thinned([*copies, now], now):
                copies[moment].unlink()
            for draft in folder.glob(".*.part"):
                if now - datetime.fromtimestamp(draft.stat().st_mtime) > BACKUP_EVERY:
                    draft.unlink()
        except (Refusal, OSError) as error:
            job.on_note(
                _("No automatic backup was made in {place}. {cause}", place=root or _("your own folder"), cause=error)
            )


def thinned(moments: list[datetime], now: datetime) -> set[datetime]:
    """Those to keep: every hour's for a day, then daily, weekly, monthly and yearly ones."""
    ordered = sorted(moments)
    newest = {
        next((age, f"{moment:{period}}") for age, period in _THINNING if now - moment <= age): moment
        for moment in ordered
    }
    return {*newest.values(), *ordered[-_ALWAYS_KEPT:]}


def second_place(workspace: Workspace) -> Path | None:
    # Kept with the user and not in the workspace: a drive letter means nothing on another computer.
    folder = read_preferences().get(f"second place {identity(workspace.path)}")
    return Path(folder) if folder else None


def set_second_place(workspace: Workspace, folder: str) -> None:
    if folder and not Path(folder).is_dir():
        raise Refusal(_("There is no folder {path}.", path=folder))
    save_preference(f"second place {identity(workspace.path)}", folder and str(Path(folder).absolute()))


def restore(backup: Path, path: Path) -> Path | None:
    """Returns where the file that was there before has been kept."""
    identity(backup)
    if path.exists() and path.samefile(backup):
        raise Refusal(_("The backup and the workspace are the same file."))
    draft, kept = path.with_name(f".restoring-{path.name}"), None
    try:
        verified_copy(backup, draft)
        Workspace(draft).records()
        if path.exists():
            try:
                kept = safety_copy(path, "restore")
            except Unusable:
                # Damage can leave a workspace unrecognisable, so only its name tells it from someone's other file.
                if path.suffix.lower() not in (".db", ".sqlite", backup.suffix.lower()):
                    raise
                kept = path.with_name(f"{path.name} damaged {datetime.now():{STAMP}}")
                shutil.copyfile(path, kept)
            else:
                overwrite_in_place(draft, path)
                return kept
        # A journal left by the old file would be played into the new one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        draft.replace(path)
        return kept
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def check(workspace: Workspace, job: Job = UNWATCHED) -> None:
    """Refuses, naming the damage, unless the file is sound and every table can be read."""
    with connect(workspace.path) as connection:
        if found := damage_in(connection, job):
            raise Unusable("\n".join([_("The workspace is damaged. Restore it from a backup."), *found]))
    Workspace(workspace.path).records()


def _is_copy_of(path: Path, workspace: Workspace) -> bool:
    try:
        return identity(path) == identity(workspace.path)
    except Unusable:
        return False


def _kept_revisions(path: Path) -> dict[str, str]:
    """Stored models can be trained again, so they alone are no reason for a backup."""
    try:
        with connect(path) as connection:
            return dict(connection.execute("SELECT * FROM revisions WHERE table_name NOT IN ('models', 'identity')"))
    except Unusable:
        return {"damaged": str(path)}
