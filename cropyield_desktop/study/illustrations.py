"""What the paper shows besides scores: its Figure 2, its three cases, and its planning figure."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.study.published import beside_published
from cropyield_desktop.training.scores import scores

STUDY_PREDICTION_COLUMNS: Columns = {
    "cycle": "the test cycle's name",
    "observed_kg_ha": "its yield",
    "predicted_kg_ha": "what the proposed network gave, with the first seed",
}
THREE_CASES_COLUMNS: Columns = {
    "case": "`high`, `medium` or `low`",
    **STUDY_PREDICTION_COLUMNS,
    "error_pct": "the absolute error in percent of the yield, or NaN for a yield of zero",
    "published_error_pct": "the same for the paper's case",
}
PLANNING_FIGURE_COLUMNS: Columns = {
    "model": "the model's name; the rows go from best to worst",
    "deviation_kg": "MAPE × mean test yield × the plots' area, or NaN where no plot has an area",
    "low_case_deviation_kg": "the absolute error on the low case × the plots' area",
    "published_deviation_kg": "the paper's deviation over 100 ha, or NaN where it has none",
}
# The paper calls its cases representative and does not say how it chose them. These are picked by yield alone, so that
# they cannot flatter the model.
_CASE_QUANTILES = {"high": 0.95, "medium": 0.5, "low": 0.05}


def prediction_table(tested: Examples, predicted_kg_ha: np.ndarray) -> pd.DataFrame:
    """The points of Figure 2, with the `STUDY_PREDICTION_COLUMNS`."""
    return pd.DataFrame(
        {
            "cycle": tested.samples.keys["name"].array,
            "observed_kg_ha": tested.yield_kg_ha,
            "predicted_kg_ha": predicted_kg_ha,
        }
    )


def three_cases(predictions: pd.DataFrame) -> pd.DataFrame:
    """Three rows of `prediction_table`, with the `THREE_CASES_COLUMNS`."""
    observed_kg_ha = predictions["observed_kg_ha"].to_numpy()
    cases = predictions.iloc[[_case_place(observed_kg_ha, case) for case in _CASE_QUANTILES]].copy()
    cases.insert(0, "case", list(_CASE_QUANTILES))
    ratios = cases["predicted_kg_ha"] / cases["observed_kg_ha"].replace(0, np.nan)
    cases["error_pct"] = 100 * (ratios - 1).abs()
    return beside_published("cases", cases)


def planning_figure(observed_kg_ha: np.ndarray, by_model: dict[str, np.ndarray], area_ha: float) -> pd.DataFrame:
    """Each model's error in kilograms over one crop of the whole area, with the `PLANNING_FIGURE_COLUMNS`.

    `by_model` has each model's predicted kg/ha, seed × cycle.
    """
    known_area_ha = area_ha if area_ha else np.nan
    low_case = _case_place(observed_kg_ha, "low")
    rows = []
    for model, predicted_kg_ha in by_model.items():
        mape = np.mean([scores(observed_kg_ha, of_seed)["mape"] for of_seed in predicted_kg_ha])
        low_case_error_kg_ha = np.abs(predicted_kg_ha[:, low_case] - observed_kg_ha[low_case]).mean()
        rows.append(
            {
                "model": model,
                "deviation_kg": mape / 100 * observed_kg_ha.mean() * known_area_ha,
                "low_case_deviation_kg": low_case_error_kg_ha * known_area_ha,
            }
        )
    return beside_published("planning", pd.DataFrame(rows).sort_values("deviation_kg").round())


def _case_place(observed_kg_ha: np.ndarray, case: str) -> int:
    """The position of the cycle whose yield is nearest in rank to the case's quantile."""
    rank = round(_CASE_QUANTILES[case] * (len(observed_kg_ha) - 1))
    return int(np.argsort(observed_kg_ha, kind="stable")[rank])
