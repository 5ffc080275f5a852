"""The open workspace as every page sees it: its records, the as-of date, and forecasts that keep themselves fresh."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pandas as pd
from PySide6.QtCore import QObject, QTimer, Signal

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.model_choice import ModelRequest, choose_model, missing_models_note
from cropyield_desktop.forecasting.crop_model import CropModel, crop_models
from cropyield_desktop.forecasting.overview import Overview, recall, remember
from cropyield_desktop.forecasting.snapshot import Snapshot, take_snapshot
from cropyield_desktop.plugin_host.discovery import added_plugins
from cropyield_desktop.plugin_host.fitting import ModelFailed
from cropyield_desktop.plugin_host.registry import DEFAULT_MODEL, available_models
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.records.units import choose_units
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, language
from cropyield_desktop.runtime.workers import dismiss_resident_worker
from cropyield_desktop.store.backups import back_up_if_due
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.ui.runner import Runner

_WATCH_MS = 1000
_REFRESH_AFTER_MS = 40
_BACKUP_CHECK_MS = 300_000
# Housekeeping waits this long, so that it does not slow the first page.
_SETTLE_MS = 3000
# A clerk who is entering the week's harvests gets one training at the end, not one for each.
_RETRAIN_AFTER_MS = 5000


class Session(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.runner = workspace, Runner(self)
        self.settings = workspace.documents("settings")
        choose_units(**self.settings.get("units", {}))
        self.simulated = workspace.simulated
        self.as_of = self._today = today()
        self.snapshot: Snapshot | None = None
        self.overview: Overview | None = None
        """The snapshot's, or until there is one, that of the last visit if nothing has changed since."""
        self.problem = ""
        """Why there is no forecast, where that is not just a matter of waiting."""
        self._models: dict[str, CropModel] = {}
        self._revisions: dict[str, str] = {}
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._look_for_changes)
        self._watch.start()
        self._retrain = QTimer(self, singleShot=True)
        self._retrain.timeout.connect(self._train)
        self._backup = QTimer(self, interval=_BACKUP_CHECK_MS)
        self._backup.timeout.connect(self.back_up)
        self._backup.start()
        self._set_aside, self._closed = "", False
        self._revisions = self._current_revisions()
        self.overview = recall(self._circumstances())
        # The window paints before the work begins, and a run of quick edits is followed by one refresh.
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_AFTER_MS)
        self._soon.timeout.connect(self._take_snapshot)
        self.refresh()
        QTimer.singleShot(_SETTLE_MS, self, self._look_around)

    @property
    def options(self) -> ModelChoice:
        name = self.settings.get("model", DEFAULT_MODEL)
        usable = name == DEFAULT_MODEL or (name != self._set_aside and name in available_models("cycles"))
        return choose_model(self.workspace, ModelRequest(name if usable else DEFAULT_MODEL))

    def plugins_changed(self) -> None:
        def adopt(_plugins: object) -> None:
            self._set_aside, self._models = "", {}
            self.refresh()

        self.runner.start("plugins", lambda job: added_plugins(look=True, job=job), adopt)

    def back_up(self) -> None:
        self.runner.start("automatic backup", partial(back_up_if_due, self.workspace))

    @property
    def record_revisions(self) -> dict[str, str]:
        """Differs whenever any record has changed."""
        return {table: revision for table, revision in self._revisions.items() if table in TABLES}

    def set_as_of(self, date: pd.Timestamp) -> None:
        self.as_of = date
        self.refresh()

    def choose(self, setting: str, value: object) -> None:
        self.workspace.save_document("settings", setting, value)
        self.settings = self.workspace.documents("settings")
        choose_units(**self.settings.get("units", {}))
        if setting == "model":
            self.runner.cancel("retrain")
            self._set_aside, self._models = "", {}
        self.refresh()

    def write(self, action: Callable[[Workspace], object]) -> None:
        """Make a change that is quick enough for the window's thread. A refusal is the caller's to show."""
        action(self.workspace)
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        self._retrain.stop()
        self._revisions = self._current_revisions()
        self.runner.cancel("refresh")
        self._soon.start()

    @property
    def busy(self) -> bool:
        return bool(self.runner.running) or self._retrain.isActive() or self._soon.isActive()

    def close(self) -> None:
        self._watch.stop()
        self._retrain.stop()
        self._backup.stop()
        self._soon.stop()
        self._closed = True
        self.runner.shut_down()
        dismiss_resident_worker()
        with suppress(Refusal):
            back_up_if_due(self.workspace, every=timedelta())

    def _look_around(self) -> None:
        def look(job: Job) -> str:
            plugins = added_plugins(look=True, job=job)
            notes = [
                _("The plugin {name} was set aside: {cause}", name=each.name, cause=each.problem)
                for each in plugins
                if each.problem
            ]
            return " ".join([*notes, missing_models_note(self.workspace)]).strip()

        if not self._closed:
            self.back_up()
            self.runner.start("plugins", look, lambda words: self.runner.noted.emit(words) if words else None)

    def _circumstances(self) -> object:
        return self.workspace.path, sorted(self._revisions.items()), self.as_of, self.options, language()

    def _take_snapshot(self) -> None:
        take = partial(take_snapshot, self.workspace, self.as_of, self.options, self._models)
        circumstances = self._circumstances()

        def work(job: Job) -> Snapshot:
            snapshot = take(job)
            if snapshot.plan and not snapshot.to_train:
                remember(snapshot.plan.overview, circumstances)
            return snapshot

        self.runner.start("refresh", work, self._show, on_refusal=self._fail)

    def _show(self, snapshot: Snapshot) -> None:
        self.overview = snapshot.plan.overview if snapshot.plan else None
        self.snapshot, self.problem = snapshot, ""
        self._models = self._models | {crop: model for crop, model in snapshot.models.items() if model.trained}
        if snapshot.to_train and "retrain" not in self.runner.running:
            self._retrain.start(_RETRAIN_AFTER_MS if snapshot.plan and self._models else 0)
        self.changed.emit()

    def _fail(self, refusal: Refusal) -> None:
        if isinstance(refusal, ModelFailed) and self.options.model.name != DEFAULT_MODEL:
            self._set_aside, self._models = self.options.model.name, {}
            self.runner.refused.emit(f"{refusal}\n{_('Forecasts use {model}.', model=DEFAULT_MODEL)}")
            self.refresh()
            return
        self.problem = str(refusal)
        self.runner.noted.emit(self.problem)
        self.changed.emit()

    def _train(self) -> None:
        def adopt(models: dict[str, CropModel]) -> None:
            self._models = self._models | models
            self.refresh()

        if self.snapshot:
            work = partial(crop_models, self.workspace, self.snapshot.known, self.options, crops=self.snapshot.to_train)
            self.runner.start("retrain", work, adopt, _("Learning from past harvests"), self._fail)

    def _current_revisions(self) -> dict[str, str]:
        try:
            revisions = self.workspace.revisions(wait_s=0)
        except Refusal:
            # Another program is committing. The next look will see what it wrote.
            return self._revisions
        return {table: revision for table, revision in revisions.items() if table != "models"}

    def _look_for_changes(self) -> None:
        # A window that is left open overnight moves on with the calendar.
        if today() != self._today:
            self.as_of, self._today = today() if self.as_of == self._today else self.as_of, today()
            self.refresh()
        elif self._current_revisions() != self._revisions:
            self.refresh()
