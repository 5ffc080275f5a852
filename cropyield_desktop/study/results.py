"""A study's results, in words and as kept in the workspace."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Study:
    facts: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    def summary(self) -> str:
        parts = [
            _(
                "{crop}: {cycles} cycles, after leaving out {left_out} that miss more than one day of weather.",
                **self.facts,
            ),
            _("{interpolated} have one interpolated day.", **self.facts),
            _("Tested on the last {tested} in {folds} folds forward in time.", **self.facts)
            if self.facts["folds"] > 1
            else _("Trained on the first 70% and tested on the last {tested}.", **self.facts),
            _("Seeds: {seeds}. Epochs: {epochs}.", **self.facts),
            _("MAPE leaves out {zeros} yields of zero.", **self.facts) if self.facts["zeros"] else "",
            _("Columns marked “paper” come from other data: the paper's own cooperative."),
        ]
        return " ".join(filter(None, parts))

    def titles(self) -> dict[str, str]:
        titles = {
            "models": _("The models, best first (Table 6)"),
            "phases_vs_season": _("Weather by phase against the whole season (Table 7)"),
            "phases_known": _("Using only the first phases (Table 8)"),
            "preprocessing": _("Winsorizing and scaling"),
            "attention": _("Attention and permutation importance (Table 9)"),
            "predictions": _("CNN-LSTM-AM on the test cycles (Figure 2)"),
            "cases": _("A high, a medium and a low yield"),
            "planning": _(
                "Deviation over one crop of {area} (the paper: 100 ha)", area=amount("area_ha", self.facts["area_ha"])
            ),
            "missing_weather": _("Missing weather (Table 3)"),
        }
        return {name: title for name, title in titles.items() if name in self.tables}


def save_study(workspace: Workspace, study: Study) -> None:
    tables = {name: table.to_dict("list") for name, table in study.tables.items()}
    workspace.save_document(
        "studies", "{made_at} {crop}".format(**study.facts), {"facts": study.facts, "tables": tables}
    )


def saved_studies(workspace: Workspace) -> dict[str, Study]:
    """Newest first."""
    return {
        name: Study(body["facts"], {part: pd.DataFrame(table) for part, table in body["tables"].items()})
        for name, body in reversed(workspace.documents("studies").items())
    }
