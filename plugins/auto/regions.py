"""`auto` for regions: for each crop, a ridge regression on the ratio to the level, boosted trees on what is left,
and a random forest beside the two.

The ridge comes first because it goes on responding where the weather leaves the record and trees go flat.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples, Training

from .._shared import trees as _trees

State = dict[str, np.ndarray]
_PENALTIES = np.array([10, 30, 100, 300, 1000, 3000, 10_000, 30_000])
_TREES = {
    "max_depth": 5,
    "eta": 0.05,
    "colsample_bytree": 0.4,
    "subsample": 0.7,
    "min_child_weight": 20,
    "max_bin": 32,
    "base_score": 0,
}
_TREE_ROUNDS = 120
_FOREST = _TREES | {"max_depth": 9, "eta": 1, "colsample_bytree": 1, "colsample_bynode": 0.2, "min_child_weight": 4}
_FOREST_TREES = 40
# Of the boosted trees and the forest. Choosing them for each crop did no better than these, forward in time.
_SHARES = (0.5, 0.4)
_HALF_LIFE_YEARS = 25
_FEW_ROWS = 20


def fit(samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> tuple[State, np.ndarray]:
    """The fitted state, and each row's prediction from earlier rows."""
    by_crop, folds = samples.keys.groupby("crop").indices, samples.forward_folds()
    state, validated = {"crops": np.array(list(by_crop), str)}, np.full(len(samples), np.nan)
    for place, rows in enumerate(by_crop.values()):
        own_folds = [(np.isin(rows, earlier), np.isin(rows, later)) for earlier, later in folds]
        stage = replace(training, job=training.job.step(place, len(by_crop)))
        fitted, validated[rows] = _fit_crop(
            samples.table.iloc[rows], samples.keys["end"].dt.year.to_numpy()[rows], yield_kg_ha[rows], own_folds, stage
        )
        state |= {f"{place}.{name}": values for name, values in fitted.items()}
    return state, validated


def predict(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    predicted = samples.table["level_kg_ha"].to_numpy().copy()
    places = pd.Index(state["crops"]).get_indexer(samples.keys["crop"])
    for place in np.unique(places[places >= 0]):
        table = samples.table[places == place]
        linear = _design(table, state[f"{place}.scales"]) @ state[f"{place}.slopes"]
        trees = [state[f"{place}.{name}"] for name in ("boosted", "forest")]
        predicted[places == place] *= _ratio(table, linear, *trees)
    return predicted


def _fit_crop(
    table: pd.DataFrame,
    years: np.ndarray,
    yield_kg_ha: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
    training: Training,
) -> tuple[State, np.ndarray]:
    level = table["level_kg_ha"].to_numpy()
    targets = (yield_kg_ha / level - 1).clip(-1, 1.5)
    # Errors are judged in kilograms, steady series say more than erratic ones, and farming changes with the decades.
    weights = level / pd.Series(level).groupby(years).transform("mean").to_numpy() / table["volatility"].to_numpy()
    weights *= 0.5 ** ((years.max() - years) / _HALF_LIFE_YEARS)
    weights /= weights.mean()
    scales = np.array([table.mean(), table.std(ddof=0) + 1e-9])
    design = _design(table, scales)
    folds = [(earlier, later) for earlier, later in folds if earlier.any() and later.any()]
    fits = [*(earlier for earlier, _later in folds), np.ones(len(table), bool)]
    paths = [_ridge_path(design[rows], targets[rows], weights[rows]) for rows in fits]
    tried = np.full((len(table), paths[0].shape[1]), np.nan)
    for (_earlier, later), path in zip(folds, paths, strict=False):
        tried[later] = design[later] @ path

    errors = np.nansum(weights[:, None] * (tried - targets[:, None]) ** 2, axis=0)
    penalty = errors.argmin() if folds and len(table) > _FEW_ROWS else -1
    validated = np.full(len(table), np.nan)
    for index, (rows, path) in enumerate(zip(fits, paths, strict=True)):
        linear = design @ path[:, penalty]
        inputs, stage = _tree_inputs(table[rows]), replace(training, job=training.job.step(index, len(fits)))
        boosted = _trees.grow(
            np.column_stack([inputs, linear[rows]]),
            (targets - linear)[rows],
            _TREES,
            _TREE_ROUNDS,
            stage,
            weights=weights[rows],
        )
        forest = _trees.grow(
            inputs, targets[rows], _FOREST | {"num_parallel_tree": _FOREST_TREES}, 1, stage, weights=weights[rows]
        )
        if index < len(folds):
            later = folds[index][1]
            validated[later] = level[later] * _ratio(table[later], linear[later], boosted, forest)
    state = {"scales": scales, "slopes": paths[-1][:, penalty], "boosted": boosted, "forest": forest}
    return state, validated


def _ratio(table: pd.DataFrame, linear: np.ndarray, boosted: np.ndarray, forest: np.ndarray) -> np.ndarray:
    inputs = _tree_inputs(table)
    departure = linear + _SHARES[0] * _trees.predict(boosted, np.column_stack([inputs, linear]))
    departure += _SHARES[1] * (_trees.predict(forest, inputs) - departure)
    return (1 + departure).clip(0.05, 3)


def _design(table: pd.DataFrame, scales: np.ndarray) -> np.ndarray:
    """History and weather, and weather by climate and irrigation: a hot July hurts more where July is already hot."""
    standard = (table.to_numpy() - scales[0]) / scales[1]
    names = table.columns
    weather = standard[:, names.str.startswith("weather_")]
    settings = standard[:, _is_setting(names)].clip(-2.5, 2.5)
    history = standard[:, names.str.endswith("_ratio")] * standard[:, [names.get_loc("volatility")]].clip(-2, 2)
    crossed = 0.6 * (weather[:, :, None] * settings[:, None]).reshape(len(table), -1)
    own = standard[:, _is_linear(names)]
    # History is far better evidence than any one month's weather, so it is penalised less.
    own[:, ~names[_is_linear(names)].str.startswith(("weather_", "excess_"))] *= 3
    return np.hstack([np.full((len(table), 1), 10.0), own, history, crossed])


def _is_setting(names: pd.Index) -> np.ndarray:
    """One measure of warmth, one of rain, and irrigation."""
    firsts = [
        next((name for name in names if name.startswith("climate_") and word in name), "") for word in ("temp", "rain")
    ]
    return names.isin([*firsts, "irrigated_pct"])


def _is_linear(names: pd.Index) -> np.ndarray:
    return ~names.str.endswith("_kg_ha") & ~names.str.startswith("spell_")


def _tree_inputs(table: pd.DataFrame) -> np.ndarray:
    kept = ~table.columns.str.startswith("excess_")
    return table.loc[:, kept].to_numpy()


def _ridge_path(design: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Input × penalty."""
    scaled = design * np.sqrt(weights)[:, None]
    sizes, directions = np.linalg.eigh(scaled.T @ scaled)
    return directions @ ((directions.T @ (design.T @ (weights * targets)))[:, None] / (sizes[:, None] + _PENALTIES))
