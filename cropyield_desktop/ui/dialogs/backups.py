"""Looking after the workspace from the window: backups, restoring, checking, and the office's settings."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMessageBox

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.model_choice import missing_models_note
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store import backups
from cropyield_desktop.store.copies import backup_folder
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.ui.widgets.prompts import ask_to_save, confirm, message_box

if TYPE_CHECKING:
    from cropyield_desktop.ui.window import Window


def back_up(window: "Window") -> None:
    session = window.session
    if session and (
        path := ask_to_save(window, f"{session.workspace.path.stem} {today().date()}.db", _("Workspace (*.db)"))
    ):
        done = _("Backed up to {path}, and the copy was checked.", path=path)
        session.runner.start(
            "backup",
            partial(backups.back_up, session.workspace, path),
            lambda _nothing: window.note(done),
            _("Backing up"),
        )


def restore(window: "Window") -> None:
    """Over the open workspace, or with none open, as on a new computer, to a place of the user's choice."""
    session = window.session
    start = backup_folder(session.workspace.path) if session else user_folder("backups")
    chosen = QFileDialog.getOpenFileName(window, _("Choose the backup"), str(start), _("Workspace (*.db)"))[0]
    if not chosen:
        return
    target = (
        session.workspace.path
        if session
        else ask_to_save(window, user_folder("workspaces") / f"{_('cooperative')}.db", _("Workspace (*.db)"))
    )

    def carry_out(target: Path) -> None:
        window.close_workspace()
        try:
            kept = backups.restore(Path(chosen), target)
        except BaseException:
            window.rebuild()
            if session:
                window.open_workspace(target)
            raise
        window.open_workspace(target)
        lines = [
            _("The backup was restored."),
            kept and _("What was there before is kept in {path}.", path=kept),
            missing_models_note(Workspace(target)),
        ]
        message_box(window, "\n".join(str(line) for line in lines if line), QMessageBox.Icon.Information)

    if session:
        words = _(
            "Replace {name} with this backup? A copy of it as it is now will be kept.", name=session.workspace.path.name
        )
        confirm(window, words, _("Restore"), partial(carry_out, session.workspace.path))
    elif target:
        carry_out(target)


def check(window: "Window") -> None:
    if session := window.session:
        say = partial(message_box, window, _("No damage was found."), QMessageBox.Icon.Information)
        session.runner.start("check", partial(backups.check, session.workspace), lambda _nothing: say(), _("Checking"))
