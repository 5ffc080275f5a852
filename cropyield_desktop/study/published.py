"""The paper's own figures, from 1,714 private bok choy cycles in Yunlin, 2011 to 2019."""

import pandas as pd

_SCORES = ["published_rmse", "published_mape", "published_r2"]
_PROPOSED = (1448.24, 3.60, 0.98)
_VARIABLES = ("temperature_c", "humidity_pct", "wind_speed_m_s", "pressure_hpa", "rainfall_mm", "radiation_mj_m2")


def _scores(key: str, rows: dict[object, tuple[float, float, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows.values(), pd.Index(rows, name=key), _SCORES).reset_index()


def _by_phase(name: str, rows: list[tuple[float, ...]]) -> pd.DataFrame:
    grid = pd.DataFrame(rows, pd.Index(_VARIABLES, name="variable"), pd.RangeIndex(1, 5, name="phase"))
    return grid.stack().rename(name).reset_index()


PUBLISHED = {
    # Table 3
    "missing_weather": _by_phase("published_missing_pct", [
        (0.03, 0.02, 0.01, 0.02), (0.12, 0.08, 0.15, 0.10), (0.25, 0.30, 0.22, 0.28),
        (0.04, 0.03, 0.05, 0.02), (0.05, 0.02, 0.04, 0.03), (0.85, 0.72, 0.90, 0.88),
    ]),
    # Table 6
    "models": _scores("model", {
        "cnn-lstm-am": _PROPOSED, "lstm-am": (2284.64, 6.05, 0.95), "cnn-lstm": (1516.44, 4.21, 0.97),
        "lstm": (2529.74, 6.17, 0.94), "cnn": (2919.18, 8.41, 0.92), "xgboost": (3452.47, 10.60, 0.87),
    }),
    # Table 7
    "phases_vs_season": _scores("inputs", {"by_phase": _PROPOSED, "whole_season": (1734.49, 5.38, 0.97)}),
    # Table 8
    "phases_known": _scores("phases", {
        4: _PROPOSED, 3: (2219.99, 5.97, 0.96), 2: (6110.22, 18.76, 0.69), 1: (14975.91, 45.98, 0.25),
    }),
    # The paper's text gives only the best combination.
    "preprocessing": _scores("scaling", {"z-score": _PROPOSED}).assign(winsorized="yes"),
    # Table 9
    "attention": _by_phase("published_attention", [
        (0.04, 0.05, 0.08, 0.18), (0.03, 0.03, 0.04, 0.05), (0.01, 0.01, 0.01, 0.01),
        (0.01, 0.01, 0.01, 0.02), (0.02, 0.02, 0.03, 0.05), (0.02, 0.04, 0.08, 0.15),
    ]),
    "cases": pd.DataFrame({"case": ["high", "medium", "low"], "published_error_pct": [1.76, 1.93, 4.82]}),
    # For 100 ha at 15,000 kg/ha.
    "planning": pd.DataFrame({"model": ["cnn-lstm-am", "xgboost"], "published_deviation_kg": [54_000.0, 159_000.0]}),
}  # fmt: skip


def beside_published(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table.merge(PUBLISHED[name], "left") if name in PUBLISHED else table
