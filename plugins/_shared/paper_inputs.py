"""The first paper's inputs: their order, winsorizing and scaling, learnt from training rows only."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cropyield_desktop.plugin import Samples, Setting

PREPARATION_SETTINGS = (
    Setting("winsorize", True, tune=False),
    Setting("scaling", "z-score", choices=("none", "min-max", "z-score"), tune=False),
)
# The paper clips each input this many interquartile ranges outside its quartiles.
_WINSORIZING_REACH = 1.5
# An input that varies less than this is constant but for rounding, and is left unscaled.
_SMALLEST_SCALE = 1e-9


def in_table_2_order(samples: Samples) -> np.ndarray:
    """Row × input: one variable's phases after another, as in the paper's Table 2."""
    return samples.sequence.transpose(0, 2, 1).reshape(len(samples), -1)


def learn_preparation(inputs: np.ndarray, chosen: Mapping[str, Any]) -> np.ndarray:
    """4 × input: each input's lower bound, upper bound, centre and scale, under the `PREPARATION_SETTINGS` chosen."""
    first_quartile, third_quartile = np.quantile(inputs, [0.25, 0.75], axis=0).reshape(2, -1)
    reach = _WINSORIZING_REACH * (third_quartile - first_quartile) if chosen["winsorize"] else np.inf
    low = first_quartile - reach
    high = third_quartile + reach
    clipped = inputs.clip(low, high)
    centre, scale = {
        "none": (np.zeros_like(low), np.ones_like(low)),
        "min-max": (clipped.min(axis=0), np.ptp(clipped, axis=0)),
        "z-score": (clipped.mean(axis=0), clipped.std(axis=0)),
    }[chosen["scaling"]]
    return np.array([low, high, centre, np.where(scale > _SMALLEST_SCALE, scale, 1.0)])


def without_bounds(preparation: np.ndarray) -> np.ndarray:
    """The same centres and scales, with bounds that clip nothing."""
    low, high, centre, scale = preparation
    return np.array([np.full_like(low, -np.inf), np.full_like(high, np.inf), centre, scale])


def prepared(inputs: np.ndarray, preparation: np.ndarray) -> np.ndarray:
    """Row × input in single precision, clipped and scaled as `learn_preparation` found."""
    low, high, centre, scale = preparation
    return ((inputs.clip(low, high) - centre) / scale).astype(np.float32)
