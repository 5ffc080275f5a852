"""Scenarios that are kept in the workspace, to compare and export."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class SavedScenario:
    """A scenario's result as it was kept."""

    about: str
    """What was changed and which model was used, in the language in use when it was saved."""
    table: pd.DataFrame
    """With the `scenarios.SCENARIO_COLUMNS`."""


def save_scenario(workspace: Workspace, name: str, scenario: Scenario, model: str, table: pd.DataFrame) -> None:
    """Keep the table that `run_scenario` gave, in place of any other of that name."""
    workspace.save_document("scenarios", name, {"about": _about(scenario, model), "table": table.to_dict("list")})


def saved_scenarios(workspace: Workspace) -> dict[str, SavedScenario]:
    """Every scenario that was kept, by name."""
    return {
        name: SavedScenario(body["about"], pd.DataFrame(body["table"]))
        for name, body in workspace.documents("scenarios").items()
    }


def _about(scenario: Scenario, model: str) -> str:
    sentences = []
    if scenario.projection is None:
        warming = _signed(scenario.warming_c)
        rain = _signed(scenario.rain_change_pct)
        sentences.append(_("Warming {warming} °C, rain {rain}%.", warming=warming, rain=rain))
    else:
        sentences.append(_("An imported projection."))
    if scenario.irrigation_change_points:
        sentences.append(_irrigation_sentence(scenario.irrigation_change_points))
    if scenario.area_change_pct:
        sentences.append(_("Area {share:+g}%.", share=scenario.area_change_pct))
    sentences.append(_("Model: {model}.", model=model))
    return " ".join(sentences)


def _irrigation_sentence(points: float) -> str:
    # `ngettext` counts in whole numbers from zero, and would take 1.5 for one and −1 for many.
    if abs(points) == 1:
        return _("Irrigated share {points:+g} point.", points=points)
    return _("Irrigated share {points:+g} points.", points=points)


def _signed(values: tuple[float, ...]) -> str:
    return " / ".join(f"{value:+g}" for value in values)
