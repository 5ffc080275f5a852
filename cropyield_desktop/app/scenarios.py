"""Climate scenarios: running one, and those that are kept in the workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cropyield_desktop.app.basis import changed_since_note
from cropyield_desktop.app.clock import today
from cropyield_desktop.app.limits import check_numbers
from cropyield_desktop.app.model_choice import ModelRequest
from cropyield_desktop.app.regional import RegionalData
from cropyield_desktop.importing.importer import read_one_table
from cropyield_desktop.regional import scenarios
from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace

MAX_YEARS_AHEAD = scenarios.MAX_YEARS_AHEAD


@dataclass(frozen=True, eq=False)
class SavedScenario:
    """A scenario's result, as the workspace keeps it."""

    about: str
    """What was changed, and which model answered."""
    revision: str | None
    """Of the records that it was run on, where that was noted."""
    table: pd.DataFrame


@dataclass(frozen=True)
class ScenarioRequest:
    """A changed climate and farming, as a user gives them."""

    to_year: int
    warming_c: float | Sequence[float] | None = None
    """One value for the year, or twelve. So is `rain_change_pct`."""
    rain_change_pct: float | Sequence[float] | None = None
    projection: Path | None = None
    """A file in the form of monthly_weather.csv, in place of warming and rain."""
    irrigation_change_points: float = 0.0
    area_change_pct: float = 0.0
    through_month: int = 12


def run_scenario(
    data: RegionalData, wanted: ScenarioRequest, request: ModelRequest, job: Job, save_as: str | None = None
) -> pd.DataFrame:
    """Each series' yields under the change and without it, year by year. With `save_as`, the table is also kept."""
    scenario = _scenario_of(wanted)
    choice, basis = data.choose_model(request, job)
    table = scenarios.run_scenario(data.regions, scenario, choice, job)
    made_by = table.attrs["model"]
    if save_as:
        saved = {
            "about": _in_words(scenario, made_by),
            "revision": basis.revision,
            "table": table.to_dict("list"),
        }
        data.regions.workspace.save_document("scenarios", save_as, saved)
    return replace(basis, model=made_by).stamp(table)


def saved_scenarios(workspace: Workspace) -> dict[str, SavedScenario]:
    """Every kept scenario, by name."""
    return {
        name: SavedScenario(saved["about"], saved.get("revision"), pd.DataFrame(saved["table"]))
        for name, saved in workspace.documents("scenarios").items()
    }


def scenario_summary(workspace: Workspace, saved: SavedScenario) -> str:
    """What was changed and which model answered, and whether the records have changed since."""
    return f"{saved.about} {changed_since_note(workspace, saved.revision)}".strip()


def scenarios_revision(workspace: Workspace) -> str | None:
    """A token that differs once a scenario was saved or deleted. Reading them all again is slow."""
    return workspace.revisions().get("scenarios")


def delete_scenario(workspace: Workspace, name: str) -> None:
    """Remove it for good."""
    workspace.save_document("scenarios", name, None)


def _scenario_of(wanted: ScenarioRequest) -> Scenario:
    check_numbers(
        to_year=wanted.to_year,
        through_month=wanted.through_month,
        irrigation_change=wanted.irrigation_change_points,
        area_change=wanted.area_change_pct,
    )
    typed_climate = wanted.warming_c is not None or wanted.rain_change_pct is not None
    changed_farming = wanted.irrigation_change_points or wanted.area_change_pct
    if typed_climate and wanted.projection:
        raise Refusal(
            _("Give either a file of projected weather, or the warming and the change of rain, but not both.")
        )
    if not (typed_climate or wanted.projection or changed_farming):
        raise Refusal(_("Give a file of projected weather, or the warming and the change of rain."))
    return Scenario(
        to_year=wanted.to_year,
        warming_c=_by_month(wanted.warming_c),
        rain_change_pct=_by_month(wanted.rain_change_pct),
        projection=read_one_table(wanted.projection, "monthly_weather", today()) if wanted.projection else None,
        irrigation_change_points=wanted.irrigation_change_points,
        area_change_pct=wanted.area_change_pct,
        through_month=wanted.through_month,
    )


def _by_month(change: float | Sequence[float] | None) -> tuple[float, ...]:
    if change is None:
        return (0.0,)
    try:
        return tuple(np.asarray(change, float).ravel().tolist())
    except (ValueError, TypeError):
        raise Refusal(_("{text} is not a number, or a list of twelve.", text=change)) from None


def _in_words(scenario: Scenario, model: str) -> str:
    if scenario.projection is None:
        warming, rain = _signed(scenario.warming_c), _signed(scenario.rain_change_pct)
        sentences = [_("Warming {warming} °C, rain {rain}%.", warming=warming, rain=rain)]
    else:
        sentences = [_("An imported projection.")]
    if scenario.irrigation_change_points:
        sentences.append(_("Irrigated share, in points: {points:+g}.", points=scenario.irrigation_change_points))
    if scenario.area_change_pct:
        sentences.append(_("Area {share:+g}%.", share=scenario.area_change_pct))
    return " ".join([*sentences, _("Model: {model}.", model=model)])


def _signed(changes: tuple[float, ...]) -> str:
    return " / ".join(f"{change:+g}" for change in changes)
