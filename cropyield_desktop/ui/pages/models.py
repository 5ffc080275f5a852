"""The agronomist's page, a tab for each of her jobs."""

from PySide6.QtWidgets import QTabWidget

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.pages.plugins import PluginsPage
from cropyield_desktop.ui.pages.study import StudyPage
from cropyield_desktop.ui.pages.track_record import TrackRecordPage
from cropyield_desktop.ui.pages.training import TrainingPage
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.layout import column, text


class ModelsPage(Page):
    """Each tab is a page, and draws itself."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.training = TrainingPage(session)
        self.track_record = TrackRecordPage(session)
        self.study = StudyPage(session)
        self.plugins = PluginsPage(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.training, _("Training and ranking"))
        self.tabs.addTab(self.track_record, _("Track record"))
        self.tabs.addTab(self.study, _("The paper's study"))
        self.tabs.addTab(self.plugins, _("Plugins and device"))
        self.lay_out(column(text(_("Models"), "title"), (self.tabs, 1)))

    def draw(self) -> str | None:
        return None
