"""Scenarios that are kept in the workspace, to compare and export."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class SavedScenario:
    about: str
    table: pd.DataFrame


def save_scenario(workspace: Workspace, name: str, scenario: Scenario, model: str, table: pd.DataFrame) -> None:
    warming, rain = (
        " / ".join(f"{value:+g}" for value in values) for values in (scenario.warming_c, scenario.rain_change_pct)
    )
    parts = [
        _("Warming {warming} °C, rain {rain}%.", warming=warming, rain=rain)
        if scenario.projection is None
        else _("An imported projection."),
        _("Irrigated share {points:+g} points.", points=scenario.irrigation_change_points)
        if scenario.irrigation_change_points
        else "",
        _("Area {share:+g}%.", share=scenario.area_change_pct) if scenario.area_change_pct else "",
        _("Model: {model}.", model=model),
    ]
    workspace.save_document("scenarios", name, {"about": " ".join(filter(None, parts)), "table": table.to_dict("list")})


def saved_scenarios(workspace: Workspace) -> dict[str, SavedScenario]:
    return {
        name: SavedScenario(body["about"], pd.DataFrame(body["table"]))
        for name, body in workspace.documents("scenarios").items()
    }
