"""The ridge regression of `auto` for regions: its inputs, and its slopes under each penalty."""

import numpy as np
import pandas as pd

# The folds choose among these, each about three times the one before. The last is the most cautious.
PENALTIES = np.array([10, 30, 100, 300, 1000, 3000, 10_000, 30_000])
# All slopes share one penalty, so an input is penalised less by scaling it up. The constant is nearly free, and history
# is far better evidence than any one month's weather, which in turn is better than a product of two inputs.
_CONSTANT_SCALE = 10.0
_HISTORY_SCALE = 3
_WEATHER_BY_CONDITION_SCALE = 0.6
# In standard deviations. An unusual region would otherwise multiply every input that it is crossed with.
_CONDITION_LIMIT = 2.5
_VOLATILITY_LIMIT = 2
# Keeps a constant input from dividing by zero.
_TINY = 1e-9


def learn_scales(table: pd.DataFrame) -> np.ndarray:
    """2 × column: each column's mean and standard deviation."""
    return np.array([table.mean(), table.std(ddof=0) + _TINY])


def ridge_inputs(table: pd.DataFrame, scales: np.ndarray) -> np.ndarray:
    """Row × input: a constant, the standardised columns, and two kinds of product. Stored slopes rely on this order."""
    mean, deviation = scales
    standard = (table.to_numpy() - mean) / deviation
    return np.hstack(
        [
            np.full((len(table), 1), _CONSTANT_SCALE),
            _main_effects(standard, table.columns),
            _history_by_volatility(standard, table.columns),
            _weather_by_conditions(standard, table.columns),
        ]
    )


def slopes_by_penalty(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Input × penalty, for all the `PENALTIES` from one decomposition."""
    weighted = inputs * np.sqrt(weights)[:, None]
    eigenvalues, directions = np.linalg.eigh(weighted.T @ weighted)
    along_directions = directions.T @ (inputs.T @ (weights * targets))
    return directions @ (along_directions[:, None] / (eigenvalues[:, None] + PENALTIES))


def _main_effects(standard: np.ndarray, names: pd.Index) -> np.ndarray:
    """Every column but yields in kg/ha, which the ratios stand for, and spells, which are only sums of months."""
    used = ~names.str.endswith("_kg_ha") & ~names.str.startswith("spell_")
    effects = standard[:, used]
    is_weather = names[used].str.startswith(("weather_", "excess_"))
    effects[:, ~is_weather] *= _HISTORY_SCALE
    return effects


def _history_by_volatility(standard: np.ndarray, names: pd.Index) -> np.ndarray:
    """Earlier yields' ratios times volatility: last year says less about an erratic series than about a steady one."""
    volatility = standard[:, [names.get_loc("volatility")]].clip(-_VOLATILITY_LIMIT, _VOLATILITY_LIMIT)
    return standard[:, names.str.endswith("_ratio")] * volatility


def _weather_by_conditions(standard: np.ndarray, names: pd.Index) -> np.ndarray:
    """Each month's weather times the usual warmth, usual rain and irrigation: heat hurts more in a hot climate."""
    weather = standard[:, names.str.startswith("weather_")]
    is_condition = names.isin([_climate_column(names, "temp"), _climate_column(names, "rain"), "irrigated_pct"])
    conditions = standard[:, is_condition].clip(-_CONDITION_LIMIT, _CONDITION_LIMIT)
    products = weather[:, :, None] * conditions[:, None]
    return _WEATHER_BY_CONDITION_SCALE * products.reshape(len(standard), -1)


def _climate_column(names: pd.Index, word: str) -> str:
    """The first climate column with this word in its name, or an empty name."""
    return next((name for name in names if name.startswith("climate_") and word in name), "")
