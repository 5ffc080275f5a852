"""The forms for a model's settings for one crop: typing them, and tuning them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from cropyield_desktop.app import models
from cropyield_desktop.app.model_choice import ModelRequest
from cropyield_desktop.app.models import Setting
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, number_field
from cropyield_desktop.ui.widgets.form import Form

# For a setting that declares no limit. A spin box needs one.
_WIDEST_RANGE = 1e9
# Enough for a learning rate.
_DECIMALS = 6


def model_settings_form(parent: QWidget, session: Session, model: str, crop: str) -> Form:
    """The open form, with a field for each setting that the model declares."""
    settings = models.settings_of(session.workspace, model, crop)
    fields, readers = {}, {}
    for setting in settings.declared:
        fields[setting.name], readers[setting.name] = _setting_field(setting, settings.values[setting.name])

    def save() -> None:
        values = {name: read() for name, read in readers.items()}
        session.write(lambda workspace: models.set_settings(workspace, model, crop, values))

    about = f"{settings.summary}\n" + _("These settings are for {crop} alone.", crop=crop)
    return Form(parent, model, fields, save, about)


def tuning_form(parent: QWidget, session: Session, model: str, crop: str) -> Form:
    """The open form, which starts the search in the background."""
    minutes = number_field(5, 0.1, 600, _("min"), decimals=1)
    title = _("Tuning {model}", model=model)

    def start() -> None:
        work = partial(models.tune, session.workspace, ModelRequest(model), crop, session.as_of, 60 * minutes.value())
        session.runner.start("tune", work, lambda _trials: session.refresh(), title)

    about = [
        _("Tries settings on validation rows. If you cancel, the best so far is kept."),
        _("These settings are for {crop} alone.", crop=crop),
    ]
    return Form(parent, title, {_("Time allowed"): minutes}, start, "\n".join(about), _("Start"))


def _setting_field(setting: Setting, value: Any) -> tuple[QWidget, Callable[[], Any]]:
    """The field for a setting of any type, and a function that reads it."""
    kind = type(setting.default)
    if setting.choices or kind is bool:
        choice = Choice(shown=_yes_or_no if kind is bool else str)
        choice.offer(setting.choices or (True, False), value)
        return choice, lambda: choice.value
    if kind is str:
        line = QLineEdit(value)
        return line, line.text
    low = -_WIDEST_RANGE if setting.low is None else setting.low
    high = _WIDEST_RANGE if setting.high is None else setting.high
    number = number_field(value, low, high, decimals=0 if kind is int else _DECIMALS)
    number.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    return number, lambda: kind(number.value())


def _yes_or_no(value: bool) -> str:
    return _("Yes") if value else _("No")
