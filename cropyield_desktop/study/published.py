"""The paper's own figures, from 1,714 private bok choy cycles in Yunlin, 2011 to 2019."""

import pandas as pd

# Scores are RMSE in kg/ha, MAPE in percent, and R².
_PROPOSED_SCORES = (1448.24, 3.60, 0.98)
_TABLE_3_MISSING_PCT = {
    "temperature_c": (0.03, 0.02, 0.01, 0.02),
    "humidity_pct": (0.12, 0.08, 0.15, 0.10),
    "wind_speed_m_s": (0.25, 0.30, 0.22, 0.28),
    "pressure_hpa": (0.04, 0.03, 0.05, 0.02),
    "rainfall_mm": (0.05, 0.02, 0.04, 0.03),
    "radiation_mj_m2": (0.85, 0.72, 0.90, 0.88),
}
_TABLE_6_BY_MODEL = {
    "cnn-lstm-am": _PROPOSED_SCORES,
    "lstm-am": (2284.64, 6.05, 0.95),
    "cnn-lstm": (1516.44, 4.21, 0.97),
    "lstm": (2529.74, 6.17, 0.94),
    "cnn": (2919.18, 8.41, 0.92),
    "xgboost": (3452.47, 10.60, 0.87),
}
_TABLE_7_BY_INPUTS = {
    "by_phase": _PROPOSED_SCORES,
    "whole_season": (1734.49, 5.38, 0.97),
}
_TABLE_8_BY_PHASES = {
    4: _PROPOSED_SCORES,
    3: (2219.99, 5.97, 0.96),
    2: (6110.22, 18.76, 0.69),
    1: (14975.91, 45.98, 0.25),
}
_TABLE_9_ATTENTION = {
    "temperature_c": (0.04, 0.05, 0.08, 0.18),
    "humidity_pct": (0.03, 0.03, 0.04, 0.05),
    "wind_speed_m_s": (0.01, 0.01, 0.01, 0.01),
    "pressure_hpa": (0.01, 0.01, 0.01, 0.02),
    "rainfall_mm": (0.02, 0.02, 0.03, 0.05),
    "radiation_mj_m2": (0.02, 0.04, 0.08, 0.15),
}


def _score_table(key: str, scores: dict) -> pd.DataFrame:
    rows = [(label, *values) for label, values in scores.items()]
    return pd.DataFrame(rows, columns=[key, "published_rmse", "published_mape", "published_r2"])


def _phase_table(name: str, by_variable: dict[str, tuple[float, float, float, float]]) -> pd.DataFrame:
    rows = [
        (variable, phase, value)
        for variable, by_phase in by_variable.items()
        for phase, value in enumerate(by_phase, start=1)
    ]
    return pd.DataFrame(rows, columns=["variable", "phase", name])


_PUBLISHED = {
    "missing_weather": _phase_table("published_missing_pct", _TABLE_3_MISSING_PCT),
    "models": _score_table("model", _TABLE_6_BY_MODEL),
    "phases_vs_season": _score_table("inputs", _TABLE_7_BY_INPUTS),
    "phases_known": _score_table("phases", _TABLE_8_BY_PHASES),
    # The paper's text gives only the best combination.
    "preprocessing": _score_table("scaling", {"z-score": _PROPOSED_SCORES}).assign(winsorized="yes"),
    "attention": _phase_table("published_attention", _TABLE_9_ATTENTION),
    # These two are from its discussion. The deviations are for 100 ha at 15,000 kg/ha.
    "cases": pd.DataFrame({"case": ["high", "medium", "low"], "published_error_pct": [1.76, 1.93, 4.82]}),
    "planning": pd.DataFrame({"model": ["cnn-lstm-am", "xgboost"], "published_deviation_kg": [54_000.0, 159_000.0]}),
}


def beside_published(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The study's table of that name with the paper's `published_` columns added, matched on the columns both have."""
    return table.merge(_PUBLISHED[name], how="left")
