"""The paper's three measures of error."""

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.registry import BASELINE_MODEL
from cropyield_desktop.training.validation import ValidatedModel


def scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """RMSE in kg/ha, MAPE in percent and R². MAPE leaves out yields of zero, for which it has no meaning."""
    errors, grown = np.asarray(predicted - observed), np.asarray(observed > 0)
    if not len(errors):
        return {"rmse": np.nan, "mape": np.nan, "r2": np.nan}
    variance = float(np.var(observed))
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mape": float(100 * np.mean(np.abs(errors[grown]) / observed[grown])) if grown.any() else np.nan,
        "r2": float(1 - np.mean(errors**2) / variance) if variance else np.nan,
    }


def ranking(models: list[ValidatedModel]) -> pd.DataFrame:
    """For each crop, the validation scores of models that were trained on the same rows and of the baseline."""
    rows = {}
    for trained in models:
        for crop, part in trained.validation.groupby("crop"):
            for name, column in ((trained.fitted.recipe.model.name, "predicted"), (BASELINE_MODEL, "baseline")):
                counts = {"validated_rows": len(part), "zeros_left_out_of_mape": int((part["observed"] == 0).sum())}
                rows[crop, name] = {"crop": crop, "model": name, **scores(part["observed"], part[column]), **counts}
    columns = ["crop", "model", "rmse", "mape", "r2", "validated_rows", "zeros_left_out_of_mape"]
    return (
        pd.DataFrame(rows.values(), columns=columns)
        .sort_values(["crop", "rmse"])
        .round({"rmse": 1, "mape": 2, "r2": 3})
    )
