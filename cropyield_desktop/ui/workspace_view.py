"""An open workspace: the sidebar of pages, under a toolbar with the as-of date."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QStackedWidget, QToolBar, QWidget

from cropyield_desktop.app.clock import today
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.dialogs.fieldwork import FieldworkForms
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.date_field import DateField
from cropyield_desktop.ui.widgets.layout import button, column, panel, row, text
from cropyield_desktop.ui.widgets.prompts import message_box

_SIDEBAR_WIDTH_PX = 136
_SIDEBAR_ROW_PX = 40


class WorkspaceView(QWidget):
    """The page called `name` is the class `NamePage` of the module `pages.name`."""

    def __init__(self, session: Session, on_import: Callable[[], object]) -> None:
        super().__init__()
        self.session = session
        self.forms = FieldworkForms(session, self)
        titles = {
            "outlook": _("Outlook"),
            "forecasts": _("Forecasts"),
            "timeline": _("Timeline"),
            "records": _("Records"),
            "weather": _("Weather"),
            "models": _("Models"),
            "regions": _("Regions"),
        }
        self._names = list(titles)
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self._stack.setContentsMargins(6, 0, 12, 6)
        self.sidebar = _sidebar(list(titles.values()))
        self.sidebar.currentRowChanged.connect(lambda place: self.go_to(self._names[place]))
        self.as_of = DateField(session.as_of)
        self.as_of.changed.connect(lambda: session.set_as_of(self.as_of.value))
        self.as_of.refused.connect(self._refuse_date)
        self._back_button = button(_("Back to today"), self._back_to_today)
        self.simulated = text(_("Simulated data: nothing in this workspace was measured."), "warning")
        self.setLayout(column(self._toolbar(on_import), (row(self.sidebar, (self._stack, 1)), 1)))
        self.simulated.setVisible(session.simulated)
        session.changed.connect(self._show_date)
        self._show_date()
        self.go_to("outlook")

    @property
    def page_name(self) -> str:
        """The name of the page that is in view."""
        return self._names[self.sidebar.currentRow()]

    def go_to(self, name: str) -> Page:
        """Show the page and return it. Each is imported and built when first visited, which keeps the start quick."""
        if name not in self._pages:
            module = import_module(f"cropyield_desktop.ui.pages.{name}")
            self._pages[name] = getattr(module, f"{name.title()}Page")(self.session)
            self._stack.addWidget(self._pages[name])
        with QSignalBlocker(self.sidebar):
            self.sidebar.setCurrentRow(self._names.index(name))
        self._stack.setCurrentWidget(self._pages[name])
        return self._pages[name]

    def _toolbar(self, on_import: Callable[[], object]) -> QToolBar:
        record_button = QPushButton(_("Record"))
        menu = QMenu(record_button)
        for words, open_form in self.forms.entries().items():
            menu.addAction(words, open_form)
        record_button.setMenu(menu)
        actions = (button(_("Import…"), on_import), record_button)
        date = (self._back_button, text(_("As of")), self.as_of)
        toolbar = QToolBar()
        toolbar.addWidget(panel(row(*actions, None, self.simulated, None, *date)))
        return toolbar

    def _back_to_today(self) -> None:
        self.as_of.value = today()

    def _refuse_date(self, reason: str) -> None:
        self.as_of.value = self.session.as_of
        message_box(self, reason)

    def _show_date(self) -> None:
        self._back_button.setVisible(self.session.as_of != today())
        # Not while it is being typed in.
        if not self.as_of.hasFocus():
            with QSignalBlocker(self.as_of):
                self.as_of.value = self.session.as_of


def _sidebar(titles: list[str]) -> QListWidget:
    sidebar = QListWidget()
    sidebar.setObjectName("sidebar")
    sidebar.setFixedWidth(_SIDEBAR_WIDTH_PX)
    for title in titles:
        QListWidgetItem(title, sidebar).setSizeHint(QSize(0, _SIDEBAR_ROW_PX))
    return sidebar
