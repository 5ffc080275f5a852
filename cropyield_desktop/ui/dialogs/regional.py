"""The forms of the Regions page: its filters, and a new climate scenario."""

from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from cropyield_desktop.app.limits import NUMBERS, WHOLE_NUMBERS
from cropyield_desktop.app.regional import RegionalData, save_filters
from cropyield_desktop.app.scenarios import MAX_YEARS_AHEAD, ScenarioRequest
from cropyield_desktop.app.workspaces import Workspace
from cropyield_desktop.runtime.messages import Refusal, _, ngettext
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import count_field, number_field
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, panel, row

# What a new scenario starts with: a generation ahead, and two degrees warmer.
_USUAL_YEARS_AHEAD = 25
_USUAL_WARMING_C = "2"


def filters_form(parent: QWidget, session: Session, data: RegionalData) -> Form:
    """The open form, which also lists what the present filters leave out."""
    farms = number_field(data.filters.min_farms, *WHOLE_NUMBERS["min_farms"])
    years = number_field(data.filters.min_years, *WHOLE_NUMBERS["min_years"])
    own_cycles = QCheckBox(_("Include our own cycles, by station"))
    own_cycles.setChecked(bool(data.filters.own_cycles))
    left_out = FrameTable("yields")
    left_out.show_frame(data.left_out)

    def save(workspace: Workspace) -> None:
        save_filters(workspace, int(farms.value()), int(years.value()), own_cycles=own_cycles.isChecked())

    fields = {
        _("Fewest farms in a year"): farms,
        _("Fewest years in a series"): years,
        "": own_cycles,
        _("Left out now"): left_out,
    }
    return Form(parent, _("Filters"), fields, lambda: session.write(save))


def scenario_form(
    parent: QWidget, last_year: int, taken_names: Collection[str], start: Callable[[str, ScenarioRequest], None]
) -> Form:
    """The open form, which calls `start` with the scenario's name and what was asked for."""
    name = QLineEdit()
    to_year = number_field(last_year + _USUAL_YEARS_AHEAD, last_year + 1, last_year + MAX_YEARS_AHEAD)
    warming = QLineEdit(_USUAL_WARMING_C)
    rain = QLineEdit("0")
    file = QLineEdit(placeholderText=_("Instead of warming and rain"))
    browse = button(_("Choose…"), lambda: file.setText(QFileDialog.getOpenFileName(parent)[0]))
    irrigation = count_field(0, -100, 100, lambda points: ngettext("point", "points", points))
    area = number_field(0, *NUMBERS["area_change"], "%")
    last_month = number_field(12, 1, 24)

    def submit() -> None:
        title = name.text().strip()
        if not title or title in taken_names:
            raise Refusal(_("Give the scenario a name of its own."))
        projection = file.text().strip()
        wanted = ScenarioRequest(
            to_year=int(to_year.value()),
            warming_c=None if projection else _numbers(warming.text()),
            rain_change_pct=None if projection else _numbers(rain.text()),
            projection=Path(projection) if projection else None,
            irrigation_change_points=irrigation.value(),
            area_change_pct=area.value(),
            through_month=int(last_month.value()),
        )
        start(title, wanted)

    fields = {
        _("Name"): name,
        _("Up to year"): to_year,
        _("Warming (°C)"): warming,
        _("Rain change (%)"): rain,
        _("Projection file"): panel(row((file, 1), browse)),
        _("Irrigated share"): irrigation,
        _("Area"): area,
        _("Season ends in month"): last_month,
    }
    about = _("For warming and rain, type one number, or twelve with spaces for January to December.")
    return Form(parent, _("New scenario"), fields, submit, about, _("Start"))


def _numbers(typed: str) -> list[float]:
    try:
        return [float(word) for word in typed.split()] or [0.0]
    except ValueError:
        raise Refusal(_("{text} is not a number, or numbers with spaces between them.", text=typed)) from None
