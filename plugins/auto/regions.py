"""`auto` for regions. For each crop: a ridge regression, boosted trees on its residuals, and a random forest.

All predict the yield's departure from the level. The ridge comes first because it goes on responding where the weather
leaves the record and trees go flat.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples, Training

from .._shared import trees
from .._shared.level import departure_from_level, yield_from_departure
from .ridge import PENALTIES, learn_scales, ridge_inputs, slopes_by_penalty
from .state import State, part_of, under_prefix

Fold = tuple[np.ndarray, np.ndarray]
"""Two masks over a crop's rows: the earlier ones to train on, and the later ones to validate on."""

# A year's departure is mostly noise, so the boosted trees take small steps and keep many rows in a leaf.
_BOOSTING_PARAMETERS = {
    "max_depth": 5,
    "eta": 0.05,
    "colsample_bytree": 0.4,
    "subsample": 0.7,
    "min_child_weight": 20,
    "max_bin": 32,
    "base_score": 0,
}
# A judgement. Yearly yields are noisy, so these trees stop sooner than those of cycles.
_BOOSTING_ROUNDS = 120
# To XGBoost, a random forest is one full step of many deep trees.
_FOREST_PARAMETERS = _BOOSTING_PARAMETERS | {
    "max_depth": 9,
    "eta": 1,
    "colsample_bytree": 1,
    "colsample_bynode": 0.2,
    "min_child_weight": 4,
    "num_parallel_tree": 40,
}
# The ridge is corrected by half of what the boosted trees say, and keeps the 60% of the weight that the forest leaves.
# Choosing these for each crop did no better, forward in time.
_BOOSTED_SHARE = 0.5
_FOREST_WEIGHT = 0.4
# Farming changes with the decades, so a row of this age counts half.
_HALF_LIFE_YEARS = 25
# With no more rows than this, the folds cannot tell the penalties apart.
_FEW_ROWS = 20


def fit(samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> State:
    """The fitted state."""
    rows_by_crop = samples.keys.groupby("crop").indices
    folds = samples.forward_folds()
    years = samples.keys["end"].dt.year.to_numpy()
    state = {"crops": np.array(list(rows_by_crop), str)}
    for place, rows in enumerate(rows_by_crop.values()):
        stage = replace(training, job=training.job.step(place, len(rows_by_crop)))
        table = samples.table.iloc[rows]
        crop_state = _fit_crop(table, years[rows], yield_kg_ha[rows], _folds_within(rows, folds), stage)
        state |= under_prefix(str(place), crop_state)
    return state


def predict(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    """Each row's yield in kg/ha. A crop that was not in the training rows stays at its level."""
    predicted_kg_ha = samples.table["level_kg_ha"].to_numpy().copy()
    crop_places = pd.Index(state["crops"]).get_indexer(samples.keys["crop"])
    for place in np.unique(crop_places[crop_places >= 0]):
        of_crop = crop_places == place
        table = samples.table[of_crop]
        crop_state = part_of(state, str(place))
        ridge = ridge_inputs(table, crop_state["scales"]) @ crop_state["slopes"]
        predicted_kg_ha[of_crop] = _blended_kg_ha(table, ridge, crop_state)
    return predicted_kg_ha


def _folds_within(rows: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]) -> list[Fold]:
    """The folds as masks over these rows, without those that leave one side empty."""
    masks = [(np.isin(rows, earlier), np.isin(rows, later)) for earlier, later in folds]
    return [(earlier, later) for earlier, later in masks if earlier.any() and later.any()]


def _fit_crop(
    table: pd.DataFrame, years: np.ndarray, yield_kg_ha: np.ndarray, folds: list[Fold], training: Training
) -> State:
    """One crop's state. The folds choose the ridge's penalty."""
    departures = departure_from_level(yield_kg_ha, table["level_kg_ha"].to_numpy())
    weights = _row_weights(table, years)
    scales = learn_scales(table)
    inputs = ridge_inputs(table, scales)
    penalty = _best_penalty(inputs, departures, weights, folds)
    slopes = slopes_by_penalty(inputs, departures, weights)[:, penalty]
    grown = _grow_trees(table, inputs @ slopes, departures, weights, training)
    return {"scales": scales, "slopes": slopes, **grown}


def _row_weights(table: pd.DataFrame, years: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1. Errors are judged in kilograms, and steady series and recent years say most."""
    level_kg_ha = table["level_kg_ha"].to_numpy()
    year_level_kg_ha = pd.Series(level_kg_ha).groupby(years).transform("mean").to_numpy()
    weights = level_kg_ha / year_level_kg_ha / table["volatility"].to_numpy()
    weights *= 0.5 ** ((years.max() - years) / _HALF_LIFE_YEARS)
    return weights / weights.mean()


def _best_penalty(inputs: np.ndarray, departures: np.ndarray, weights: np.ndarray, folds: list[Fold]) -> int:
    """The place in `PENALTIES` of the one that did best on the folds, or of the strongest if they cannot tell."""
    if not folds or len(inputs) <= _FEW_ROWS:
        return len(PENALTIES) - 1
    predicted = np.full((len(inputs), len(PENALTIES)), np.nan)
    for earlier, later in folds:
        slopes = slopes_by_penalty(inputs[earlier], departures[earlier], weights[earlier])
        predicted[later] = inputs[later] @ slopes
    squared_errors = np.nansum(weights[:, None] * (predicted - departures[:, None]) ** 2, axis=0)
    return int(squared_errors.argmin())


def _grow_trees(
    table: pd.DataFrame, ridge: np.ndarray, departures: np.ndarray, weights: np.ndarray, training: Training
) -> State:
    """The `boosted` trees on the residuals of the ridge's departures, and the `forest` on the departures themselves."""
    inputs = _tree_inputs(table)
    with_ridge = np.column_stack([inputs, ridge])
    residuals = departures - ridge
    return {
        "boosted": trees.grow(with_ridge, residuals, _BOOSTING_PARAMETERS, _BOOSTING_ROUNDS, training, weights=weights),
        "forest": trees.grow(inputs, departures, _FOREST_PARAMETERS, rounds=1, training=training, weights=weights),
    }


def _blended_kg_ha(table: pd.DataFrame, ridge: np.ndarray, grown: State) -> np.ndarray:
    """Each row's yield, from the ridge's departures and what `_grow_trees` grew."""
    inputs = _tree_inputs(table)
    corrected = ridge + _BOOSTED_SHARE * trees.predict(grown["boosted"], np.column_stack([inputs, ridge]))
    forest = trees.predict(grown["forest"], inputs)
    departures = corrected + _FOREST_WEIGHT * (forest - corrected)
    return yield_from_departure(departures, table["level_kg_ha"].to_numpy())


def _tree_inputs(table: pd.DataFrame) -> np.ndarray:
    """Row × input, without the excess over normal, which is there only to let the ridge bend."""
    return table.loc[:, ~table.columns.str.startswith("excess_")].to_numpy()
