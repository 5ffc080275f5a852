"""Backing up, restoring and checking the workspace from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from cropyield_desktop.app import backups
from cropyield_desktop.app.clock import today
from cropyield_desktop.app.workspaces import suggested_path
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.prompts import ask_to_save, confirm, message_box


def ask_to_back_up(parent: QWidget, session: Session) -> None:
    """Ask for a file, and write a checked copy to it in the background."""
    suggested = f"{session.workspace.path.stem} {today().date()}.db"
    if path := ask_to_save(parent, suggested, _("Workspace (*.db)")):
        work = partial(backups.back_up, session.workspace, path)
        session.runner.start("backup", work, session.runner.noted.emit, _("Backing up"))


def ask_to_restore(parent: QWidget, session: Session | None, restore: Callable[[Path, Path], None]) -> None:
    """Ask for a backup, and call `restore` with it and its target.

    That is the open workspace, or with none open, as on a new computer, a place of the user's choice.
    """
    folder = backups.automatic_backups_folder(session.workspace if session else None)
    chosen, _kind = QFileDialog.getOpenFileName(parent, _("Choose the backup"), str(folder), _("Workspace (*.db)"))
    if not chosen:
        return
    if session:
        path = session.workspace.path
        question = _("Replace {name} with this backup? A copy of it as it is now will be kept.", name=path.name)
        confirm(parent, question, _("Restore"), partial(restore, Path(chosen), path))
    elif target := ask_to_save(parent, suggested_path(), _("Workspace (*.db)")):
        restore(Path(chosen), target)


def check_for_damage(parent: QWidget, session: Session) -> None:
    """Check the file in the background, and say what was found."""
    tell = partial(message_box, parent, icon=QMessageBox.Icon.Information)
    session.runner.start("check", partial(backups.check, session.workspace.path), tell, _("Checking"))
