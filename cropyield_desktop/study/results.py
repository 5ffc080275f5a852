"""A study's results, in words and as kept in the workspace."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

import pandas as pd

from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _, ngettext
from cropyield_desktop.store.workspace import Workspace


class StudyFacts(TypedDict):
    """What a study was run on, and how. It is kept in the workspace under these keys."""

    crop: str
    made_at: str
    """Local date and time, in ISO form."""
    cycles: int
    """Those that were kept."""
    left_out: int
    interpolated: int
    """Cycles that were kept with one interpolated day."""
    tested: int
    zeros: int
    """Test cycles with a yield of zero."""
    folds: int
    seeds: int
    epochs: int
    area_ha: float
    """Of all plots that have grown the crop."""
    revision: NotRequired[str]
    """Of the records. Studies of format 1 have none."""


@dataclass(frozen=True, eq=False)
class Study:
    """The result of `run_study`."""

    facts: StudyFacts
    tables: dict[str, pd.DataFrame]
    """By the names in `titles`. `protocol`, `comparisons`, `attention` and `illustrations` declare their columns."""

    def summary(self) -> str:
        """A paragraph on which cycles were used and how they were tested."""
        facts = self.facts
        sentences = [
            ngettext(
                "{crop}: {cycles}, after leaving out {count} that misses more than one day of weather.",
                "{crop}: {cycles}, after leaving out {count} that miss more than one day of weather.",
                facts["left_out"],
                crop=facts["crop"],
                cycles=ngettext("{count} cycle", "{count} cycles", facts["cycles"]),
            ),
            ngettext("{count} has one interpolated day.", "{count} have one interpolated day.", facts["interpolated"]),
        ]
        if facts["folds"] > 1:
            sentences.append(_("Tested on the last {tested} in {folds} folds forward in time.", **facts))
        else:
            sentences.append(_("Trained on the first 70% and tested on the last {tested}.", **facts))
        sentences.append(_("Seeds: {seeds}. Epochs: {epochs}.", **facts))
        if facts["zeros"]:
            sentences.append(
                ngettext(
                    "MAPE leaves out {count} yield of zero.", "MAPE leaves out {count} yields of zero.", facts["zeros"]
                )
            )
        sentences.append(_("Columns marked “paper” come from other data: the paper's own cooperative."))
        return " ".join(sentences)

    def titles(self) -> dict[str, str]:
        """The title of each table that the study has, by its name, in the order of reading."""
        area = amount("area_ha", self.facts["area_ha"])
        titles = {
            "models": _("The models, best first (Table 6)"),
            "phases_vs_season": _("Weather by phase against the whole season (Table 7)"),
            "phases_known": _("Using only the first phases (Table 8)"),
            "preprocessing": _("Winsorizing and scaling"),
            "attention": _("Attention and permutation importance (Table 9)"),
            "predictions": _("CNN-LSTM-AM on the test cycles (Figure 2)"),
            "cases": _("A high, a medium and a low yield"),
            "planning": _("Deviation over one crop of {area} (the paper: 100 ha)", area=area),
            "missing_weather": _("Missing weather (Table 3)"),
        }
        return {name: title for name, title in titles.items() if name in self.tables}


def save_study(workspace: Workspace, study: Study) -> None:
    """Keep the study in the workspace, named by its time and crop."""
    name = f"{study.facts['made_at']} {study.facts['crop']}"
    tables = {part: table.to_dict("list") for part, table in study.tables.items()}
    workspace.save_document("studies", name, {"facts": study.facts, "tables": tables})


def saved_studies(workspace: Workspace) -> dict[str, Study]:
    """Every study that was kept, by name, newest first."""
    return {
        name: Study(body["facts"], {part: pd.DataFrame(table) for part, table in body["tables"].items()})
        for name, body in reversed(workspace.documents("studies").items())
    }
