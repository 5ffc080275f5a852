"""Adding and managing plugins, and the device that trains."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QFileDialog

from cropyield_desktop.plugin_host import installing
from cropyield_desktop.plugin_host.discovery import added_plugins
from cropyield_desktop.plugin_host.registry import plugin_table
from cropyield_desktop.runtime import gpu_support
from cropyield_desktop.runtime.devices import device_summary
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text
from cropyield_desktop.ui.widgets.prompts import confirm, message_box


class PluginsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.device = FrameTable("plugins"), text(wrap=True)
        actions = row(
            button(
                _("Install or update from a file…"),
                lambda: self._choose(QFileDialog.getOpenFileName(self, "", "", "*.py *.zip")[0]),
                primary=True,
            ),
            button(_("From a folder…"), lambda: self._choose(QFileDialog.getExistingDirectory(self))),
            None,
            button(_("Disable or enable"), self.toggle),
            button(_("Remove…"), self.remove),
        )
        gpu = row(
            (self.device, 1),
            button(_("Add GPU support…"), self.add_gpu),
            button(_("Remove GPU support"), self.remove_gpu),
        )
        self.lay_out(column(actions, (card("", self.table), 1), card(_("Device"), gpu)))

    def draw(self) -> str | None:
        def show(found: tuple[pd.DataFrame, str]) -> None:
            self.table.show_frame(found[0])
            self.device.setText(found[1])

        self.session.runner.start("plugin list", lambda job: (plugin_table(job), device_summary()), show)
        return None

    def toggle(self) -> None:
        found = next(each for each in added_plugins() if each.name == self._selected())
        installing.set_disabled(found.name, found.usable)
        self.session.plugins_changed()

    def remove(self) -> None:
        name = self._selected()
        confirm(
            self,
            _("Remove the plugin {name}?", name=name),
            _("Remove"),
            partial(self._change, lambda _job: _("{name} was removed.", name=installing.remove_plugin(name))),
        )

    def add_gpu(self) -> None:
        def work(wheel: Path, job: Job) -> str:
            card_name = gpu_support.add_gpu_support(wheel, job)
            return (
                _("GPU support was added for {card}. Restart to use it.", card=card_name)
                if card_name
                else _("It was added and works, but it found no usable card.")
            )

        if chosen := QFileDialog.getOpenFileName(self, gpu_support.wanted_wheel(), "", "*.whl")[0]:
            self.session.runner.start(
                "gpu", partial(work, Path(chosen)), partial(message_box, self), _("Adding GPU support")
            )

    def remove_gpu(self) -> None:
        def work(_job: Job) -> str:
            gpu_support.remove_gpu_support()
            return _("GPU support was removed. That takes effect at the next start.")

        self._change(work)

    def _choose(self, chosen: str) -> None:
        def work(job: Job) -> str:
            return _("{name} was installed.", name=installing.install_plugin(Path(chosen), job).name)

        if chosen:
            confirm(self, installing.trust_warning(), _("Check and install"), partial(self._change, work))

    def _change(self, work: Callable[[Job], str]) -> None:
        def finish(words: str) -> None:
            self.session.runner.noted.emit(words)
            self.session.plugins_changed()

        self.session.runner.start("plugin change", work, finish, _("Changing plugins"))

    def _selected(self) -> str:
        names = self.table.frame_model.frame["plugin"][self.table.selected_ids()]
        if len(names) != 1 or names.iloc[0] not in (each.name for each in added_plugins()):
            raise Refusal(_("Select one plugin that was added. Built-in models stay."))
        return names.iloc[0]
