"""Training a model, its rank beside the baseline, and where it errs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.forecasting.crop_model import crop_models
from cropyield_desktop.plugin_host.registry import available_models
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, translated
from cropyield_desktop.store.model_settings import CropSettings, save_model_settings
from cropyield_desktop.training.ranges import share_held
from cropyield_desktop.training.scores import ranking
from cropyield_desktop.training.stored import stored_model
from cropyield_desktop.training.tuning import tune
from cropyield_desktop.training.validation import ValidatedModel
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.model_errors import draw_against_observed, draw_losses, draw_residuals
from cropyield_desktop.ui.pages.backtest import BacktestPage
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.pages.plugins import PluginsPage
from cropyield_desktop.ui.pages.study import StudyPage
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, number_field, setting_field
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text


class ModelsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.training, self.backtest, self.tabs = TrainingPage(session), BacktestPage(session), QTabWidget()
        self.tabs.addTab(self.training, _("Training and ranking"))
        self.tabs.addTab(self.backtest, _("Track record"))
        self.study = StudyPage(session)
        self.tabs.addTab(self.study, _("The paper's study"))
        self.plugins = PluginsPage(session)
        self.tabs.addTab(self.plugins, _("Plugins and device"))
        self.lay_out(column(text(_("Models"), "title"), (self.tabs, 1)))

    def draw(self) -> str | None:
        return None


class TrainingPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trained: dict[str, ValidatedModel] = {}
        self._live: list[dict[str, float]] = []
        self.crop, self.model = Choice(on_change=self.redraw), Choice(on_change=self._show_model)
        self.group = Choice(("date", "plot", "month"), self._show_model, label)
        self.about, self.ranking = text("", "muted", wrap=True), FrameTable("ranking")
        self.losses, self.fit = Chart(_("Epoch or round"), _("Loss")), Chart("observed_kg_ha", "predicted_kg_ha")
        self.residuals = Chart(y="residual_kg_ha")
        self.train_button = button(_("Train"), self.train, primary=True)
        self.use_button = button(_("Use for forecasts"), lambda: session.choose("model", self.model.value))
        self.settings_button = button(_("Settings…"), self.edit_settings)
        # Losses can come faster than they are worth drawing.
        self._live_timer = QTimer(self, singleShot=True, interval=150)
        self._live_timer.timeout.connect(lambda: draw_losses(self.losses, self._live))
        self.tune_button = button(_("Tune…"), self.tune)
        session.runner.losses.connect(self._add_losses)
        self.controls = row(
            self.crop,
            self.model,
            self.train_button,
            self.settings_button,
            self.tune_button,
            self.use_button,
            (self.about, 1),
        )
        top = row(
            (card(_("Ranking on the latest harvests, each predicted from earlier ones"), self.ranking), 1),
            (card(_("Loss while training"), (self.losses, 1)), 1),
        )
        residuals = card(
            "", row(text(_("Observed minus predicted, by"), "heading"), self.group, None), (self.residuals, 1)
        )
        self.lay_out(
            column(
                self.controls,
                (top, 4),
                (row((card(_("Observed against predicted"), (self.fit, 1)), 1), (residuals, 1)), 5),
            )
        )

    def draw(self) -> str | None:
        session, snapshot = self.session, self.session.snapshot
        histories = (
            {crop: model.history.examples for crop, model in snapshot.models.items() if model.history.examples}
            if snapshot
            else {}
        )
        if not histories:
            return self.why_no_history()
        self.crop.offer(histories)
        names = list(available_models("cycles"))
        self.model.offer(names, self.model.value if self.model.value in names else session.options.model.name)
        crop = self.crop.value
        rows = histories[crop]

        def load(job: Job) -> dict[str, ValidatedModel]:
            stored = {
                name: stored_model(
                    session.workspace, choose_model(session.workspace, ModelRequest(name)).recipe(crop), rows
                )
                for name in names
            }
            return {name: trained for name, trained in stored.items() if trained}

        session.runner.start("ranking", load, self._show_ranking)
        return None

    def train(self) -> None:
        if snapshot := self.session.snapshot:
            self._live = []
            options = choose_model(self.session.workspace, ModelRequest(self.model.value))
            work = partial(
                crop_models, self.session.workspace, snapshot.known, options, again=True, crops=[self.crop.value]
            )
            self.session.runner.start(
                "train", work, lambda _models: self.session.refresh(), _("Training {model}", model=options.model.name)
            )

    def edit_settings(self) -> Form:
        recipe = choose_model(self.session.workspace, ModelRequest(self.model.value)).recipe(self.crop.value)
        fields = {each.name: setting_field(each, recipe.settings[each.name]) for each in recipe.model.settings}
        readers: dict[str, Callable[[], Any]] = {name: read for name, (_field, read) in fields.items()}

        def save() -> None:
            chosen = {name: read() for name, read in readers.items()}
            self.session.write(
                lambda workspace: save_model_settings(
                    workspace, recipe.model.name, self.crop.value, CropSettings(chosen, today())
                )
            )

        return Form(
            self,
            recipe.model.name,
            {name: field for name, (field, _read) in fields.items()},
            save,
            translated(recipe.model.summary),
        )

    def tune(self) -> Form:
        session, minutes = self.session, number_field(5, 0.1, 600, _("minutes"), 1)
        assert session.snapshot
        rows = session.snapshot.models[self.crop.value].history.examples
        recipe = choose_model(self.session.workspace, ModelRequest(self.model.value)).recipe(self.crop.value)

        def report(trials: pd.DataFrame) -> None:
            session.runner.noted.emit(_("Tried {count} settings and kept the best.", count=len(trials)))
            session.refresh()

        def start() -> None:
            assert rows
            crop = self.crop.value

            def keep(values: dict[str, Any]) -> None:
                save_model_settings(session.workspace, recipe.model.name, crop, CropSettings(values, session.as_of))

            work = partial(tune, recipe, rows, 60 * minutes.value(), "auto", keep)
            session.runner.start("tune", work, report, _("Tuning {model}", model=recipe.model.name))

        about = _("Tries settings on validation rows. If you cancel, the best so far is kept.")
        return Form(
            self, _("Tuning {model}", model=recipe.model.name), {_("Time allowed"): minutes}, start, about, _("Start")
        )

    def _show_ranking(self, trained: dict[str, ValidatedModel]) -> None:
        self._trained = trained
        table = ranking(list(trained.values()))
        held = {name: share_held(each.validation) for name, each in trained.items()}
        table = table.assign(held_chance=table["model"].map(held).astype(float))
        zeros = ["zeros_left_out_of_mape"] if table["zeros_left_out_of_mape"].any() else []
        self.ranking.show_frame(table[["model", "rmse", "mape", "r2", "held_chance", *zeros]])
        self._show_model()

    def _show_model(self) -> None:
        name = self.model.value
        info, trained, in_use = (
            available_models("cycles")[name],
            self._trained.get(name),
            self.session.options.model.name,
        )
        self.use_button.setEnabled(name != in_use)
        self.settings_button.setEnabled(bool(info.settings))
        self.tune_button.setEnabled(bool(info.settings))
        state = (
            _("Trained on {count} harvests.", count=trained.row_count)
            if trained
            else _("Not yet trained on these records.")
        )
        self.about.setText(f"{state} {_('Forecasts use {model}.', model=in_use)}")
        if "train" not in self.session.runner.running:
            draw_losses(self.losses, trained.fitted.losses if trained else [])
            if trained and not trained.fitted.losses:
                self.losses.explain(_("This model reports no loss curve."), "gray", "")
        validation = trained.validation if trained else pd.DataFrame()
        self.fit.clear()
        self.residuals.clear()
        if len(validation):
            draw_against_observed(self.fit, validation)
            draw_residuals(self.residuals, validation, self.group.value)

    def _add_losses(self, job_name: str, step: int, losses: dict[str, float]) -> None:
        if job_name in ("train", "retrain") and self.isVisible():
            self._live = [*(each for each in self._live if each["step"] < step), {"step": step, **losses}]
            if not self._live_timer.isActive():
                self._live_timer.start()
