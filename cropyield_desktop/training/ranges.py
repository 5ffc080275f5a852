"""Ranges: how wrong a model tends to be, learnt from its validation errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.training.draws import CHANCES, NORMAL_QUANTILES, Sharing
from cropyield_desktop.training.evidence import recency_weights, toward_prior, weighted_quantiles

# The ends of the 80% range that every forecast states.
RANGE_QUANTILES = (0.1, 0.9)
RANGE_SHARE = RANGE_QUANTILES[1] - RANGE_QUANTILES[0]

# The numbers below are judgements.
# With nothing to learn from, a yield is taken to be good to a quarter. That guess counts for half at this many
# independent errors.
PRIOR_SPREAD = 0.25
_PRIOR_ERROR_COUNT = 4
# Harvests this close in time have much of their weather, and so of their errors, in common.
_SHARING_DAYS = 28
# Errors may grow in proportion to the yield, with its root, or not at all. The first wins a tie.
_POWERS = (1.0, 0.5, 0.0)
# A prediction near zero is no more certain than one at this share of the typical yield.
_MIN_SHARE_OF_TYPICAL = 0.1
# Keeps the sums finite for a model that made no error, or predicts nothing.
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class ErrorSpread:
    """The distribution of a model's errors, for any yield that it may predict."""

    typical_kg_ha: float
    power: float
    """Errors grow with the predicted yield to this power."""
    quantiles: np.ndarray
    """Of errors over their scale, at `CHANCES`."""
    sharing: Sharing

    @classmethod
    def learn(cls, validation: pd.DataFrame, prior_spread: float = PRIOR_SPREAD) -> "ErrorSpread":
        """The spread of the errors in a `ValidatedModel.validation`, of which the recent ones count for more.

        A column `spread`, where there is one, says how many times the usual error to expect of each row.
        """
        predicted_kg_ha = validation["predicted"].to_numpy()
        if not predicted_kg_ha.any():
            return cls.unknown(prior_spread)
        typical_kg_ha = float(predicted_kg_ha.mean())
        errors_kg_ha = _errors_kg_ha(validation["observed"].to_numpy(), predicted_kg_ha, typical_kg_ha)
        spreads = validation.get("spread", 1.0)
        scales_kg_ha = {power: _scale_kg_ha(predicted_kg_ha, typical_kg_ha, power) * spreads for power in _POWERS}
        best_power = min(_POWERS, key=lambda power: _misfit(errors_kg_ha, scales_kg_ha[power]))
        scaled_errors = np.asarray(errors_kg_ha / scales_kg_ha[best_power])
        days = day_numbers(validation["end"])
        stations = validation["station"].to_numpy()
        quantiles = _mirrored_quantiles(scaled_errors, recency_weights(days))
        error_count = _independent_count(stations, days)
        return cls(
            typical_kg_ha=typical_kg_ha,
            power=best_power,
            quantiles=toward_prior(quantiles, prior_spread * NORMAL_QUANTILES, error_count, _PRIOR_ERROR_COUNT),
            sharing=Sharing.learn(scaled_errors, stations, days // _SHARING_DAYS),
        )

    @classmethod
    def unknown(cls, spread: float = PRIOR_SPREAD) -> "ErrorSpread":
        """The spread to assume where there is no error to learn from. It is in proportion to the yield."""
        return cls(typical_kg_ha=1.0, power=1.0, quantiles=spread * NORMAL_QUANTILES, sharing=Sharing())

    @property
    def relative_deviation(self) -> float:
        """The standard deviation of a normal distribution with the same 80% range, as a share of a typical yield."""
        width = np.ptp(np.interp(RANGE_QUANTILES, CHANCES, self.quantiles))
        return float(width / np.ptp(np.interp(RANGE_QUANTILES, CHANCES, NORMAL_QUANTILES)))

    def possible_yields(self, predicted_kg_ha: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Row × draw: each prediction with an error added, in kg/ha. The standard normal draw beside it picks that.

        Each row keeps its mean, which lopsided errors would otherwise raise.
        """
        scaled_errors = np.interp(normal, NORMAL_QUANTILES, self.quantiles)
        errors_kg_ha = scaled_errors * _scale_kg_ha(predicted_kg_ha, self.typical_kg_ha, self.power)
        possible_kg_ha = _with_errors_kg_ha(predicted_kg_ha, errors_kg_ha, self.typical_kg_ha)
        mean_kg_ha = np.maximum(possible_kg_ha.mean(axis=1, keepdims=True), _TINY)
        return possible_kg_ha * predicted_kg_ha.mean(axis=1, keepdims=True) / mean_kg_ha

    def range(self, predicted_kg_ha: np.ndarray, spreads: np.ndarray | float = 1.0) -> list[np.ndarray]:
        """The low and the high end of each prediction's range, in kg/ha. `spreads` is as in `learn`."""
        scale_kg_ha = _scale_kg_ha(predicted_kg_ha, self.typical_kg_ha, self.power) * spreads
        scaled_errors = np.interp(RANGE_QUANTILES, CHANCES, self.quantiles)
        return [_with_errors_kg_ha(predicted_kg_ha, error * scale_kg_ha, self.typical_kg_ha) for error in scaled_errors]


def share_held(validation: pd.DataFrame) -> float:
    """How often the later half of the rows fell inside ranges that were learnt from the earlier half."""
    later = validation["end"] > validation["end"].median()
    spread = ErrorSpread.learn(validation[~later])
    low, high = spread.range(validation["predicted"].to_numpy(), validation.get("spread", 1.0))
    held = validation["observed"].between(low, high)
    return float(held[later].mean())


def range_around(expected: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high end of each row of `draws`, widened where a lopsided row leaves its expectation outside."""
    low, high = np.quantile(draws, RANGE_QUANTILES, axis=1)
    return np.minimum(low, expected), np.maximum(high, expected)


def _errors_kg_ha(observed_kg_ha: np.ndarray, predicted_kg_ha: np.ndarray, typical_kg_ha: float) -> np.ndarray:
    """Errors of the square root, scaled so that a small one is just the difference.

    A yield can be three times its forecast, but not as far below. On this scale the two sides are more alike.
    """
    roots = _roots(predicted_kg_ha, typical_kg_ha)
    return 2 * roots * (np.sqrt(np.maximum(roots**2 + observed_kg_ha - predicted_kg_ha, 0)) - roots)


def _with_errors_kg_ha(predicted_kg_ha: np.ndarray, errors_kg_ha: np.ndarray, typical_kg_ha: float) -> np.ndarray:
    """The yields that have those `_errors_kg_ha`."""
    roots = _roots(predicted_kg_ha, typical_kg_ha)
    gains_kg_ha = np.maximum(roots + errors_kg_ha / (2 * roots), 0) ** 2 - roots**2
    return np.maximum(predicted_kg_ha + gains_kg_ha, 0)


def _roots(predicted_kg_ha: np.ndarray, typical_kg_ha: float) -> np.ndarray:
    return np.sqrt(np.maximum(predicted_kg_ha, _MIN_SHARE_OF_TYPICAL * typical_kg_ha) + _TINY)


def _scale_kg_ha(predicted_kg_ha: np.ndarray, typical_kg_ha: float, power: float) -> np.ndarray:
    """What the error of each prediction is measured against."""
    return typical_kg_ha * np.maximum(predicted_kg_ha / typical_kg_ha, _MIN_SHARE_OF_TYPICAL) ** power


def _misfit(errors_kg_ha: np.ndarray, scales_kg_ha: np.ndarray) -> float:
    """The negative log-likelihood, less a constant, of Laplace errors whose sizes are in proportion to the scales."""
    mean_scaled_error = np.abs(errors_kg_ha / scales_kg_ha).mean()
    return float(np.log(mean_scaled_error + _TINY) + np.log(scales_kg_ha).mean())


def _mirrored_quantiles(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The quantiles of the errors with both signs, because the lean of a few seasons says little of the next."""
    return weighted_quantiles(np.concatenate([errors, -errors]), np.tile(weights, 2), CHANCES)


def _independent_count(stations: np.ndarray, days: np.ndarray) -> int:
    """Cycles that are harvested at one station in one week share their weather, and count once."""
    return len(set(zip(stations, days // 7, strict=True)))
