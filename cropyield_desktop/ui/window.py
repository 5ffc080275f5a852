"""The main window: which workspace is open, and the menus that act on it as a whole."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMenu, QStatusBar

from cropyield_desktop.app.clock import today
from cropyield_desktop.reports.export import export_records
from cropyield_desktop.reports.templates import write_templates
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import save_preference, user_folder
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.ui.dialogs import backups, settings
from cropyield_desktop.ui.dialogs.guide import Guide
from cropyield_desktop.ui.pages.welcome import WelcomePage
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.job_bar import JobBar
from cropyield_desktop.ui.widgets.prompts import ask_to_save, message_box
from cropyield_desktop.ui.workspace_view import WorkspaceView

if TYPE_CHECKING:
    from cropyield_desktop.ui.dialogs.import_dialog import ImportDialog

_NOTE_MS = 15_000


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self.view: WorkspaceView | None = None
        self.resize(1320, 720)
        self.setAcceptDrops(True)
        self.rebuild()

    def open_workspace(self, path: Path, *, create: bool = False) -> None:
        workspace = Workspace(path, create=create)
        self.close_workspace()
        self.session = Session(workspace, self)
        self.session.runner.refused.connect(partial(message_box, self))
        self.session.runner.noted.connect(self.note)
        save_preference("workspace", str(workspace.path))
        self.rebuild()

    def close_workspace(self) -> None:
        if self.session:
            self.session.close()
            self.session.deleteLater()
        self.session = self.view = None

    def rebuild(self) -> None:
        """Make every widget afresh, as a new workspace, language, theme or unit calls for."""
        session, page = self.session, self.view.page_name if self.view else "outlook"
        self.setStatusBar(QStatusBar())
        self._fill_menus()
        title = _("Crop Yield Desktop")
        if session is None:
            self.setWindowTitle(title)
            self.setCentralWidget(
                WelcomePage(
                    self.open_demo,
                    self.choose_files,
                    self.new_workspace,
                    self.choose_workspace,
                    partial(backups.restore, self),
                )
            )
            return
        self.view, self.jobs = WorkspaceView(session, self.choose_files), JobBar(session.runner)
        self.setCentralWidget(self.view)
        self.statusBar().addPermanentWidget(self.jobs)
        self.view.go_to(page)
        simulated = _(" (simulated)") if session.simulated else ""
        self.setWindowTitle(f"{session.workspace.path.stem}{simulated} – {title}")

    def note(self, words: str) -> None:
        self.statusBar().showMessage(words, _NOTE_MS)

    def open_demo(self) -> None:
        from cropyield_desktop.demo.cooperative import create_demo

        path = user_folder("demos") / f"demo-{today().date()}.db"
        if not path.exists():
            create_demo(path)
        self.open_workspace(path)

    def new_workspace(self) -> None:
        if path := ask_to_save(
            self, user_folder("workspaces") / f"{_('cooperative')}.db", _("Workspace (*.db)"), overwrite=False
        ):
            if path.exists():
                raise Refusal(_("{path} already exists. Open it, or choose another name.", path=path))
            self.open_workspace(path, create=True)

    def choose_workspace(self) -> None:
        if chosen := QFileDialog.getOpenFileName(
            self, "", str(user_folder("workspaces")), _("Workspace (*.db)") + ";;* (*)"
        )[0]:
            self.open_workspace(Path(chosen))

    def choose_files(self) -> None:
        if chosen := QFileDialog.getOpenFileNames(self, _("Import files"))[0]:
            self.import_paths([Path(name) for name in chosen])

    def choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, _("Import a folder")):
            self.import_paths([Path(chosen)])

    def import_paths(self, paths: Sequence[Path]) -> "ImportDialog | None":
        from cropyield_desktop.ui.dialogs.import_dialog import ImportDialog

        if self.session is None:
            self.new_workspace()
        return ImportDialog(self, self.session, paths) if self.session else None

    def import_clipboard(self) -> "ImportDialog | None":
        if not QApplication.clipboard().text().strip():
            raise Refusal(_("Copy a table with its headers in your spreadsheet first."))
        pasted = user_folder("pasted") / "pasted.tsv"
        pasted.write_text(QApplication.clipboard().text(), "utf-8-sig")
        return self.import_paths([pasted])

    def save_templates(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, _("Save blank Excel templates")):
            self.note(_("Wrote {count} tables to {folder}.", count=len(write_templates(Path(folder))), folder=folder))

    def export(self, suffix: str) -> None:
        if (session := self.session) and (folder := QFileDialog.getExistingDirectory(self, _("Export all records"))):
            session.runner.start(
                "export",
                lambda _job: export_records(session.workspace.records(), Path(folder), suffix),
                lambda written: self.note(_("Wrote {count} tables to {folder}.", count=len(written), folder=folder)),
                _("Exporting"),
            )

    def undo(self, *, redo: bool = False) -> None:
        def reverse(workspace: Workspace) -> None:
            change = workspace.undo(redo=redo)
            self.note(_("Redone: {change}", change=change) if redo else _("Undone: {change}", change=change))

        if self.session:
            self.session.write(reverse)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1 and paths[0].suffix == ".db":
            self.open_workspace(paths[0])
        else:
            self.import_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.close_workspace()

    def _name_undo_steps(self, menu: QMenu) -> None:
        for action, words, redo in zip(menu.actions(), (_("Undo"), _("Redo")), (False, True), strict=False):
            step = self.session and self.session.workspace.undo_label(redo=redo)
            action.setText(f"{words}: {step.replace('&', '&&')}" if step else words)

    def _fill_menus(self) -> None:
        for old in self.menuBar().findChildren(QMenu):
            old.deleteLater()
        self.menuBar().clear()
        session, keys = self.session, QKeySequence.StandardKey

        def add(
            menu: QMenu,
            words: str,
            slot: Callable[[], object],
            shortcut: QKeySequence.StandardKey | str = "",
            *,
            always: bool = False,
        ) -> None:
            action = menu.addAction(words)
            action.triggered.connect(lambda: slot())
            action.setShortcut(QKeySequence(shortcut))
            action.setEnabled(always or session is not None)

        file, edit = self.menuBar().addMenu(_("&File")), self.menuBar().addMenu(_("&Edit"))
        add(file, _("New workspace…"), self.new_workspace, keys.New, always=True)
        add(file, _("Open a workspace…"), self.choose_workspace, keys.Open, always=True)
        add(file, _("Try the demo"), self.open_demo, always=True)
        file.addSeparator()
        add(file, _("Import files…"), self.choose_files, "Ctrl+I", always=True)
        add(file, _("Import a folder…"), self.choose_folder, always=True)
        add(file, _("Import what was copied"), self.import_clipboard, "Ctrl+Shift+V", always=True)
        add(file, _("Save blank Excel templates…"), self.save_templates, always=True)
        add(file, _("Export all records as CSV…"), partial(self.export, ".csv"))
        add(file, _("Export all records for Excel…"), partial(self.export, ".xlsx"))
        file.addSeparator()
        add(file, _("Back up now…"), partial(backups.back_up, self))
        add(file, _("Restore a backup…"), partial(backups.restore, self), always=True)
        add(file, _("Check for damage"), partial(backups.check, self))
        file.addSeparator()
        add(file, _("Quit"), self.close, keys.Quit, always=True)
        add(edit, _("Undo"), self.undo, keys.Undo)
        add(edit, _("Redo"), partial(self.undo, redo=True), "Ctrl+Y")
        edit.aboutToShow.connect(partial(self._name_undo_steps, edit))
        add(edit, _("Refresh"), lambda: session.refresh() if session else None, "F5")
        add(edit, _("Settings…"), partial(settings.edit_settings, self), always=True)
        add(self.menuBar().addMenu(_("&Help")), _("Guide"), partial(Guide, self), "F1", always=True)
