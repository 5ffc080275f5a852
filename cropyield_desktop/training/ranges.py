"""Ranges: how wrong a model tends to be, learnt from its validation errors, and draws of those errors."""

import zlib
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

# The ends of the 80% range that every forecast states.
RANGE_QUANTILES = (0.1, 0.9)

# The numbers below are judgements.
# With nothing to learn from, a yield is taken to be good to a quarter. That guess counts for half at this many errors.
_PRIOR_SPREAD = 0.25
_PRIOR_ERROR_COUNT = 8
# Errors may grow in proportion to the yield, with its root, or not at all. The first wins a tie.
_POWERS = (1.0, 0.5, 0.0)
# A prediction near zero is no more certain than one at this share of the typical yield.
_MIN_SHARE_OF_TYPICAL = 0.1
# With fewer pairs of harvests in one week than this, half of the errors' variance is taken to be shared.
_MIN_PAIRS = 20
_PRIOR_CORRELATION = 0.5
# Keeps the logarithm finite for a model that made no error.
_TINY = 1e-12

# A distribution is kept as its quantiles at these evenly spaced chances, fine enough to interpolate between.
_CHANCES = (np.arange(200) + 0.5) / 200
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(chance) for chance in _CHANCES])


@dataclass(frozen=True, eq=False)
class ErrorSpread:
    """The distribution of a model's errors, for any yield that it may predict."""

    typical_kg_ha: float
    power: float
    """Errors grow with the predicted yield to this power."""
    quantiles: np.ndarray
    """Of errors over their scale, at `_CHANCES`."""
    week_correlation: float
    """The correlation between the errors of cycles that are harvested in one week."""

    @classmethod
    def learn(cls, validation: pd.DataFrame) -> "ErrorSpread":
        """The spread of the errors in a `ValidatedModel.validation`.

        A column `spread`, where there is one, says how many times the usual error to expect of each row.
        """
        predicted_kg_ha = validation["predicted"].to_numpy()
        errors_kg_ha = validation["observed"].to_numpy() - predicted_kg_ha
        if not len(errors_kg_ha) or not predicted_kg_ha.any():
            return cls.unknown()
        typical_kg_ha = float(predicted_kg_ha.mean())
        spreads = validation.get("spread", 1.0)
        scales_kg_ha = {power: _scale_kg_ha(predicted_kg_ha, typical_kg_ha, power) * spreads for power in _POWERS}
        best_power = min(_POWERS, key=lambda power: _misfit(errors_kg_ha, scales_kg_ha[power]))
        scaled_errors = np.asarray(errors_kg_ha / scales_kg_ha[best_power])
        harvest_weeks = validation["end"].dt.to_period("W").array.asi8
        return cls(
            typical_kg_ha=typical_kg_ha,
            power=best_power,
            quantiles=_toward_prior(_mirrored_quantiles(scaled_errors), len(scaled_errors)),
            week_correlation=_correlation_within_weeks(scaled_errors, harvest_weeks),
        )

    @classmethod
    def unknown(cls) -> "ErrorSpread":
        """The spread to assume where there is no error to learn from: normal, and in proportion to the yield."""
        return cls(
            typical_kg_ha=1.0,
            power=1.0,
            quantiles=_PRIOR_SPREAD * _NORMAL_QUANTILES,
            week_correlation=_PRIOR_CORRELATION,
        )

    def possible_yields(self, predicted_kg_ha: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Each prediction with an error added, in kg/ha. The standard normal draw beside it picks that error."""
        scaled_errors = np.interp(normal, _NORMAL_QUANTILES, self.quantiles)
        errors_kg_ha = scaled_errors * _scale_kg_ha(predicted_kg_ha, self.typical_kg_ha, self.power)
        return np.maximum(predicted_kg_ha + errors_kg_ha, 0)

    def range(self, predicted_kg_ha: np.ndarray, spreads: np.ndarray | float = 1.0) -> list[np.ndarray]:
        """The low and the high end of each prediction's range, in kg/ha. `spreads` is as in `learn`."""
        scale_kg_ha = _scale_kg_ha(predicted_kg_ha, self.typical_kg_ha, self.power) * spreads
        scaled_errors = np.interp(RANGE_QUANTILES, _CHANCES, self.quantiles)
        return [np.maximum(predicted_kg_ha + error * scale_kg_ha, 0) for error in scaled_errors]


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


def even_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    """Name × draw: evenly spaced chances between 0 and 1, shuffled.

    The name and the purpose alone seed the order, so that no other cycle can move a cycle's forecast.
    """
    seeds = [zlib.crc32(f"{purpose} {name}".encode()) for name in names]
    orders = [np.random.default_rng(seed).permutation(count) for seed in seeds]
    return (np.reshape(orders, (len(names), count)) + 0.5) / count


def normal_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    """Name × draw: the `even_draws` as values of a standard normal distribution."""
    return np.interp(even_draws(names, count, purpose), _CHANCES, _NORMAL_QUANTILES)


def _scale_kg_ha(predicted_kg_ha: np.ndarray, typical_kg_ha: float, power: float) -> np.ndarray:
    """What the error of each prediction is measured against."""
    return typical_kg_ha * np.maximum(predicted_kg_ha / typical_kg_ha, _MIN_SHARE_OF_TYPICAL) ** power


def _misfit(errors_kg_ha: np.ndarray, scales_kg_ha: np.ndarray) -> float:
    """The negative log-likelihood, less a constant, of Laplace errors whose sizes are in proportion to the scales."""
    mean_scaled_error = np.abs(errors_kg_ha / scales_kg_ha).mean()
    return float(np.log(mean_scaled_error + _TINY) + np.log(scales_kg_ha).mean())


def _mirrored_quantiles(errors: np.ndarray) -> np.ndarray:
    """The quantiles of the errors with both signs, because the lean of a few seasons says little of the next."""
    return np.quantile(np.concatenate([errors, -errors]), _CHANCES)


def _toward_prior(quantiles: np.ndarray, error_count: int) -> np.ndarray:
    """The quantiles, drawn toward the prior spread where they rest on few errors."""
    trust = error_count**2 / (error_count**2 + _PRIOR_ERROR_COUNT**2)
    return trust * quantiles + (1 - trust) * _PRIOR_SPREAD * _NORMAL_QUANTILES


def _correlation_within_weeks(errors: np.ndarray, weeks: np.ndarray) -> float:
    """The mean product of two errors of one week, over the mean square of all errors. From 0 to 1."""
    week_codes, _weeks = pd.factorize(weeks)
    counts = np.bincount(week_codes)
    pair_count = (counts * (counts - 1)).sum()
    if pair_count < _MIN_PAIRS or not errors.any():
        return _PRIOR_CORRELATION
    sums = np.bincount(week_codes, weights=errors)
    sums_of_squares = np.bincount(week_codes, weights=errors**2)
    # The square of a sum, less the squares, leaves the products of all pairs.
    mean_product = (sums**2 - sums_of_squares).sum() / pair_count
    return float(np.clip(mean_product / np.mean(errors**2), 0, 1))
