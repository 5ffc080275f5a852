"""An open workspace: the sidebar of pages under a toolbar with the as-of date."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QStackedWidget, QToolBar, QWidget

from cropyield_desktop.app.clock import today
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.dialogs.fieldwork import FieldworkForms
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import DateField
from cropyield_desktop.ui.widgets.layout import button, column, panel, row, text


class WorkspaceView(QWidget):
    def __init__(self, session: Session, on_import: Callable[[], object]) -> None:
        super().__init__()
        self.session, self.forms = session, FieldworkForms(session, self)
        self._titles = {
            "outlook": _("Outlook"),
            "forecasts": _("Forecasts"),
            "timeline": _("Timeline"),
            "records": _("Records"),
            "weather": _("Weather"),
            "models": _("Models"),
            "regions": _("Regions"),
        }
        self._pages: dict[str, Page] = {}
        self.sidebar, self._stack = QListWidget(), QStackedWidget()
        self.sidebar.setObjectName("sidebar")
        self.sidebar.setFixedWidth(136)
        for title in self._titles.values():
            QListWidgetItem(title, self.sidebar).setSizeHint(QSize(0, 40))
        self.sidebar.currentRowChanged.connect(lambda place: self.go_to(list(self._titles)[place]))
        self._stack.setContentsMargins(6, 0, 12, 6)
        self.as_of = DateField(session.as_of)
        self.as_of.dateChanged.connect(lambda: session.set_as_of(self.as_of.value))
        self._back = button(_("Back to today"), lambda: setattr(self.as_of, "value", today()))
        record = QPushButton(_("Record"))
        record.setMenu(menu := QMenu(record))
        for words, open_form in self.forms.entries().items():
            menu.addAction(words, open_form)
        self.simulated = text(_("Simulated data: nothing in this workspace was measured."), "warning")
        toolbar = QToolBar()
        toolbar.addWidget(
            panel(
                row(
                    button(_("Import…"), on_import),
                    record,
                    None,
                    self.simulated,
                    None,
                    self._back,
                    text(_("As of")),
                    self.as_of,
                )
            )
        )
        self.setLayout(column(toolbar, (row(self.sidebar, (self._stack, 1)), 1)))
        self.simulated.setVisible(session.simulated)
        session.changed.connect(self._show_date)
        self._show_date()
        self.go_to("outlook")

    @property
    def page_name(self) -> str:
        return list(self._titles)[self.sidebar.currentRow()]

    def go_to(self, name: str) -> Page:
        """Pages are imported and built when first visited, which keeps the start quick."""
        if name not in self._pages:
            module = import_module(f"cropyield_desktop.ui.pages.{name}")
            self._pages[name] = getattr(module, f"{name.title()}Page")(self.session)
            self._stack.addWidget(self._pages[name])
        with QSignalBlocker(self.sidebar):
            self.sidebar.setCurrentRow(list(self._titles).index(name))
        self._stack.setCurrentWidget(self._pages[name])
        return self._pages[name]

    def _show_date(self) -> None:
        self._back.setVisible(self.session.as_of != today())
        if not self.as_of.hasFocus():
            with QSignalBlocker(self.as_of):
                self.as_of.value = self.session.as_of
