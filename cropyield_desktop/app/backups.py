"""Backing up, restoring and checking a workspace. Each function returns the words that tell a user what was done."""

from pathlib import Path

from cropyield_desktop.app.model_choice import missing_models_note
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store import backups
from cropyield_desktop.store.backups import back_up_if_due, second_place, set_second_place
from cropyield_desktop.store.copies import backup_folder
from cropyield_desktop.store.workspace import Workspace

__all__ = [
    "LOOK_EVERY_S",
    "automatic_backups_folder",
    "back_up",
    "back_up_if_due",
    "check",
    "restore",
    "second_place",
    "set_second_place",
]

# How often an open window asks whether the hourly backup is due.
LOOK_EVERY_S = 300


def back_up(workspace: Workspace, target: Path, job: Job) -> str:
    """Write a checked copy to that file."""
    backups.back_up(workspace, target, job)
    return _("Backed up to {path}, and the copy was checked.", path=target)


def restore(backup: Path, path: Path) -> str:
    """Put the backup in the workspace's place, keeping a copy of what was there."""
    kept = backups.restore(backup, path)
    lines = [_("The backup was restored.")]
    if kept:
        lines.append(_("What was there before is kept in {path}.", path=kept))
    if missing := missing_models_note(Workspace(path)):
        lines.append(missing)
    return "\n".join(lines)


def check(path: Path, job: Job) -> str:
    """Look for damage in the file, and refuse with what was found."""
    backups.check(path, job)
    return _("No damage was found.")


def automatic_backups_folder(workspace: Workspace | None) -> Path:
    """Where to look for this workspace's backups, or with none open, for any workspace's."""
    if workspace is None:
        return user_folder("backups")
    own = backup_folder(workspace.path)
    # Those from before a move, a rename or the upgrade lie beside its folder.
    return own if any(own.iterdir()) else own.parent
