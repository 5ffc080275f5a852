"""The first paper's three measures of error, and models ranked by them."""

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.registry import BASELINE_MODEL
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.training.validation import ValidatedModel

RANKING_COLUMNS: Columns = {
    "crop": "The crop's name",
    "model": "The model's name",
    "rmse": "Root mean squared error, in kg/ha",
    "mape": "Mean absolute error, in percent of the observed yield",
    "r2": "The share of the yields' variance that the model accounts for",
    "validated_rows": "How many yields were predicted from earlier ones",
    "zeros_left_out_of_mape": "How many of those yields were zero",
}
# Enough to tell models apart.
SCORE_DECIMALS = {"rmse": 1, "mape": 2, "r2": 3}


def scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """`rmse` in kg/ha, `mape` in percent and `r2`, each NaN where it has no meaning. MAPE leaves out yields of zero."""
    errors = np.asarray(predicted - observed)
    result = {"rmse": np.nan, "mape": np.nan, "r2": np.nan}
    if not len(errors):
        return result
    mean_square = np.mean(errors**2)
    result["rmse"] = float(np.sqrt(mean_square))
    above_zero = np.asarray(observed > 0)
    if above_zero.any():
        result["mape"] = float(100 * np.mean(np.abs(errors[above_zero]) / observed[above_zero]))
    variance = float(np.var(observed))
    if variance:
        result["r2"] = float(1 - mean_square / variance)
    return result


def ranking(models: list[ValidatedModel]) -> pd.DataFrame:
    """For each crop, the validation scores of the models and of the baseline, best first, with `RANKING_COLUMNS`.

    A crop's models must have been trained on the same examples.
    """
    # By crop and model, because every model brings the same baseline along.
    rows = {}
    for trained in models:
        name = trained.fitted.recipe.model.name
        for crop, validation in trained.validation.groupby("crop"):
            rows[crop, name] = _ranking_row(crop, name, validation["observed"], validation["predicted"])
            rows[crop, BASELINE_MODEL] = _ranking_row(
                crop, BASELINE_MODEL, validation["observed"], validation["baseline"]
            )
    table = pd.DataFrame(rows.values(), columns=list(RANKING_COLUMNS))
    return table.sort_values(["crop", "rmse"]).round(SCORE_DECIMALS)


def _ranking_row(crop: str, model: str, observed: pd.Series, predicted: pd.Series) -> dict[str, object]:
    return {
        "crop": crop,
        "model": model,
        **scores(observed, predicted),
        "validated_rows": len(observed),
        "zeros_left_out_of_mape": int((observed == 0).sum()),
    }
