"""Adding and managing plugins, and the device that trains."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QFileDialog

from cropyield_desktop.app import plugins
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text
from cropyield_desktop.ui.widgets.prompts import confirm, message_box


class PluginsPage(Page):
    """Every model with its plugin, and below them the device."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = FrameTable("plugins")
        self.device = text(wrap=True)
        actions = row(
            button(_("Install or update from a file…"), self._choose_file, primary=True),
            button(_("From a folder…"), self._choose_folder),
            None,
            button(_("Disable or enable"), self._toggle),
            button(_("Remove…"), self._remove),
        )
        gpu = row(
            (self.device, 1),
            button(_("Add GPU support…"), self._add_gpu_support),
            button(_("Remove GPU support"), lambda: self._change(lambda _job: plugins.remove_gpu_support())),
        )
        self.lay_out(column(actions, (card("", self.table), 1), card(_("Device"), gpu)))

    def draw(self) -> str | None:
        def look(job: Job) -> tuple[pd.DataFrame, str]:
            return plugins.plugin_table(job), plugins.device_summary()

        def show(found: tuple[pd.DataFrame, str]) -> None:
            table, device = found
            self.table.show_frame(table.assign(serves=table["serves"].map(_kinds_in_words)))
            self.device.setText(device)

        self.session.runner.start("plugin list", look, show)
        return None

    def _choose_file(self) -> None:
        chosen, _kind = QFileDialog.getOpenFileName(self, "", "", "*.py *.zip")
        if chosen:
            self._install(Path(chosen))

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self):
            self._install(Path(chosen))

    def _install(self, path: Path) -> None:
        install = partial(self._change, partial(plugins.install_plugin, path))
        confirm(self, plugins.trust_warning(), _("Check and install"), install)

    def _toggle(self) -> None:
        self._change(partial(plugins.toggle_plugin, self._selected_plugin()))

    def _remove(self) -> None:
        name = self._selected_plugin()
        remove = partial(self._change, lambda _job: plugins.remove_plugin(name))
        confirm(self, _("Remove the plugin {name}?", name=name), _("Remove"), remove)

    def _add_gpu_support(self) -> None:
        chosen, _kind = QFileDialog.getOpenFileName(self, plugins.wanted_wheel(), "", "*.whl")
        if chosen:
            work = partial(plugins.add_gpu_support, Path(chosen))
            self.session.runner.start("gpu", work, partial(message_box, self), _("Adding GPU support"))

    def _change(self, work: Callable[[Job], str]) -> None:
        """Run a change in the background, say what it did, and forecast with the plugins as they then are."""

        def finish(words: str) -> None:
            self.session.runner.noted.emit(words)
            self.session.retry_and_refresh()

        self.session.runner.start("plugin change", work, finish, _("Changing plugins"))

    def _selected_plugin(self) -> str:
        names = self.table.frame_model.frame["plugin"][self.table.selected_ids()]
        if len(names) != 1 or names.iloc[0] not in plugins.added_plugin_names():
            raise Refusal(_("Select one plugin that was added. Built-in models stay."))
        return names.iloc[0]


def _kinds_in_words(kinds: str) -> str:
    words = {"cycles": _("Cycles"), "regions": _("Regions"), "weather": _("Weather")}
    return listed([words[kind] for kind in kinds.split()])
