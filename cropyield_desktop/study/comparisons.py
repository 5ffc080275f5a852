"""The study's four tables of scores: which variants each compares, and how they did."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, DEFAULT_MODEL
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.study.published import beside_published
from cropyield_desktop.study.variants import PROPOSED_MODEL, Variant, VariantFits
from cropyield_desktop.training.scores import scores

_SCORES = {
    "rmse": "the root mean squared error on the test cycles in kg/ha, as the mean of the seeds",
    "rmse_sd": "its standard deviation over the seeds, or 0 for one seed",
    "mape": "the mean absolute error in percent of the yield, without yields of zero",
    "mape_sd": "its standard deviation over the seeds",
    "r2": "the share of the yields' variance that is explained",
    "r2_sd": "its standard deviation over the seeds",
    "published_rmse": "the paper's figure on its own data, or NaN where it has none",
    "published_mape": "likewise",
    "published_r2": "likewise",
}
MODEL_COMPARISON_COLUMNS: Columns = {"model": "the model's name; the rows go from best to worst", **_SCORES}
PHASES_VS_SEASON_COLUMNS: Columns = {"inputs": "`by_phase` or `whole_season`", **_SCORES}
PHASES_KNOWN_COLUMNS: Columns = {"phases": "how many of the first phases the model saw", **_SCORES}
PREPROCESSING_COLUMNS: Columns = {"winsorized": "`yes` or `no`", "scaling": "`z-score`, `min-max` or `none`", **_SCORES}

# Slowest first, so that the workers finish together.
_MODELS = (DEFAULT_MODEL, PROPOSED_MODEL, "lstm-am", "cnn-lstm", "lstm", "cnn", "xgboost", BASELINE_MODEL)


@dataclass(frozen=True, eq=False)
class Contender:
    """One row of a comparison."""

    labels: dict[str, object]
    """The cells that name the row, by column."""
    variant: Variant


def contenders_by_part(phase_count: int) -> dict[str, list[Contender]]:
    """The rows of each comparison, for a crop of so many phases. Each differs from the paper's proposal in one way."""
    proposed = Variant(phase_count)
    return {
        "models": [Contender({"model": name}, replace(proposed, model=name)) for name in _MODELS],
        "phases_vs_season": [
            Contender({"inputs": "by_phase"}, proposed),
            Contender({"inputs": "whole_season"}, replace(proposed, phases=None)),
        ],
        "phases_known": [
            Contender({"phases": count}, replace(proposed, phases=count)) for count in range(phase_count, 0, -1)
        ],
        "preprocessing": [
            Contender({"winsorized": word, "scaling": scaling}, replace(proposed, winsorize=winsorize, scaling=scaling))
            for word, winsorize in (("yes", True), ("no", False))
            for scaling in ("z-score", "min-max", "none")
        ],
    }


def comparison_table(
    part: str, contenders: list[Contender], fits: dict[Variant, VariantFits], observed_kg_ha: np.ndarray
) -> pd.DataFrame:
    """A row for each contender.

    By part, it has the `MODEL_COMPARISON_COLUMNS`, `PHASES_VS_SEASON_COLUMNS`, `PHASES_KNOWN_COLUMNS` or
    `PREPROCESSING_COLUMNS`.
    """
    table = pd.DataFrame(
        [each.labels | _scores_over_seeds(observed_kg_ha, fits[each.variant].predicted_kg_ha) for each in contenders]
    )
    if part == "models":
        table = table.sort_values("rmse")
    return beside_published(part, table)


def _scores_over_seeds(observed_kg_ha: np.ndarray, predicted_kg_ha: np.ndarray) -> dict[str, object]:
    """Each score's mean and standard deviation, for predictions of seed × cycle."""
    by_seed = pd.DataFrame([scores(observed_kg_ha, of_seed) for of_seed in predicted_kg_ha])
    deviations = by_seed.std().fillna(0)
    summary: dict[str, object] = {}
    for name in by_seed:
        summary[name] = by_seed[name].mean()
        summary[f"{name}_sd"] = deviations[name]
    return summary
