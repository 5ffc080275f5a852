"""Tuning a Gaussian process's sizes: the most probable ones, by marginal likelihood under priors.

The search moves a point whose every coordinate has a standard normal prior. At zero the sizes are the expected ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import scipy

from .gaussian_process import CONSTANT_VARIANCE, Sizes, TrainingPoints, drift_kernel, matern

# The past steps from which L-BFGS estimates the curvature: most of them.
_REMEMBERED_STEPS = 30
# No coordinate goes further from zero, which keeps the covariance from overflowing.
_BOUND_DEVIATIONS = 5
# Plots are sampled so as to keep about this many rows of each.
_ROWS_PER_PLOT = 8

# The expected sizes, for targets of variance 1. Relevance and the slopes' variance are shared out over the inputs.
_TOTAL_RELEVANCE = 0.1
_TOTAL_SLOPE_VARIANCE = 0.1
_MATERN_VARIANCE = 0.2
_DRIFT_VARIANCE = 0.1
_NOISE_VARIANCE = 0.05
# Added to the noise, so that the covariance can always be factorised.
_NOISE_FLOOR = 1e-4
# Single precision is twice as quick, and serves up to this condition number of the covariance.
_WORST_CONDITION_IN_SINGLE_PRECISION = 1e6

# An input's log relevance is the sum of a part common to all inputs, one for each of its families, and its own. The
# first has this prior deviation, and the last has this share of a family's, so that few seasons cannot overfit it.
_COMMON_DEVIATION = 1.5
_OWN_DEVIATION_SHARE = 0.75
# A family's prior deviation grows as the root of the sowing weeks, and is 1 at 12² of them.
_ROOT_WEEKS_AT_DEVIATION_1 = 12
_FAMILY_DEVIATION_LIMITS = (0.3, 1.5)


@dataclass(frozen=True)
class Effort:
    """How much tuning a process gets, which sets how long `auto` takes on a large crop."""

    rows: int
    steps: int


@dataclass(frozen=True, eq=False)
class Priors:
    """What is believed of the sizes before any row is seen."""

    families: np.ndarray
    """Input × family: which inputs are alike, as are those of one variable, or of one phase."""
    deviation: float
    """Of each family's part of the log relevance. See `prior_deviation`."""
    group_variances: np.ndarray
    """For each grouping, the expected variance of its effects."""


def prior_deviation(sowing_weeks: int) -> float:
    """How far a family's relevance may stray. The fewer the sowing weeks, the less weather was seen and the tighter."""
    return float(np.clip(sowing_weeks**0.5 / _ROOT_WEEKS_AT_DEVIATION_1, *_FAMILY_DEVIATION_LIMITS))


def drawn_lots(names: pd.Series, seed: int) -> np.ndarray:
    """A random number for each name that depends on no other, so that one row more or less reshuffles nothing."""
    return pd.util.hash_array((f"{seed} " + names).to_numpy(object))


def sample_by_plot(plots: pd.Series, row_lots: np.ndarray, row_count: int, seed: int) -> np.ndarray:
    """The positions of the rows to tune on: several of each plot taken, or its effect could not be told from noise."""
    plot_by_plot = np.lexsort([row_lots, drawn_lots(plots, seed)])
    # Where plots have many rows, more plots are taken and their rows thinned.
    thinning = max(1, len(plots) // (_ROWS_PER_PLOT * plots.nunique()))
    candidates = plot_by_plot[: row_count * thinning]
    return np.sort(candidates[np.argsort(row_lots[candidates])[:row_count]])


def tune_sizes(observed: TrainingPoints, priors: Priors, most_steps: int, report: Callable[[float], None]) -> Sizes:
    """The most probable sizes. `report` is told the share of the steps that is done."""
    search = SizeSearch(observed, priors)
    steps = count(1)

    def reported_cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        report(min(1, next(steps) / most_steps))
        return search.cost(point)

    found = scipy.optimize.minimize(
        reported_cost,
        np.zeros(search.dimensions),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-_BOUND_DEVIATIONS, _BOUND_DEVIATIONS)] * search.dimensions,
        options={"maxfun": most_steps, "maxcor": _REMEMBERED_STEPS},
    )
    return search.sizes_at(found.x)


class SizeSearch:
    """The space of sizes for some observations, and the cost of each point in it.

    A point holds the parts of the log relevances, the same for the slopes' variances, and then the log deviations of
    the Matérn term, the noise, the drift and each grouping.
    """

    def __init__(self, observed: TrainingPoints, priors: Priors) -> None:
        self._inputs = observed.inputs
        self._targets = observed.targets
        self._expected_group_variances = priors.group_variances
        input_count = observed.inputs.shape[1]
        # Input × part: how far each part moves each input's logarithm.
        self._basis = np.hstack(
            [
                np.full((input_count, 1), _COMMON_DEVIATION),
                priors.deviation * priors.families,
                _OWN_DEVIATION_SHARE * priors.deviation * np.eye(input_count),
            ]
        )
        # For each grouping, the places in the flattened covariance of the pairs of rows that share a group.
        self._group_pairs = [np.flatnonzero(codes[:, None] == codes) for codes in observed.codes.T]
        self._drift = drift_kernel(observed.years, observed.years)
        self.dimensions = 2 * self._basis.shape[1] + 3 + len(self._group_pairs)

    def sizes_at(self, point: np.ndarray) -> Sizes:
        """The sizes that a point stands for."""
        input_count, part_count = self._basis.shape
        relevance_parts, slope_parts, log_deviations = np.split(point, [part_count, 2 * part_count])
        variance_factors = np.exp(2 * log_deviations)
        return Sizes(
            relevance=_TOTAL_RELEVANCE / input_count * np.exp(self._basis @ relevance_parts),
            slope_variances=_TOTAL_SLOPE_VARIANCE / input_count * np.exp(self._basis @ slope_parts),
            matern_variance=_MATERN_VARIANCE * variance_factors[0],
            noise_variance=_NOISE_VARIANCE * variance_factors[1] + _NOISE_FLOOR,
            drift_variance=_DRIFT_VARIANCE * variance_factors[2],
            group_variances=self._expected_group_variances * variance_factors[3:],
        )

    def cost(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log of the point's probability, up to a constant, and its gradient."""
        sizes = self.sizes_at(point)
        precision = self._precision_for(sizes)
        inputs = self._inputs.astype(precision)
        scaled = inputs * np.sqrt(sizes.relevance, dtype=precision)
        kernel, kernel_derivative = matern(scaled, scaled)
        misfit, by_covariance = _misfit(self._covariance(sizes, inputs, kernel), self._targets.astype(precision))
        # In place, because the matrix is large.
        by_squared_distance = np.multiply(kernel_derivative, by_covariance, out=kernel_derivative)
        gradient = np.concatenate(
            [
                _by_log_relevance(sizes, scaled, by_squared_distance) @ self._basis,
                _by_log_slope_variances(sizes, inputs, by_covariance) @ self._basis,
                self._by_log_deviations(sizes, kernel, by_covariance),
            ]
        )
        # The prior adds half the point's squared length.
        return misfit + 0.5 * point @ point, gradient + point

    def _precision_for(self, sizes: Sizes) -> type[np.floating]:
        """The covariance's largest eigenvalue is at most its trace, and its smallest at least the noise."""
        shared = CONSTANT_VARIANCE + sizes.matern_variance + sizes.drift_variance + sizes.group_variances.sum()
        trace = len(self._inputs) * (shared + sizes.slope_variances.sum())
        return np.float32 if trace < _WORST_CONDITION_IN_SINGLE_PRECISION * sizes.noise_variance else np.float64

    def _covariance(self, sizes: Sizes, inputs: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        """Row × row, in the precision of the inputs."""
        covariance = (inputs * sizes.slope_variances.astype(inputs.dtype)) @ inputs.T
        covariance += float(sizes.matern_variance) * kernel
        covariance += np.multiply(sizes.drift_variance, self._drift, dtype=inputs.dtype)
        covariance += CONSTANT_VARIANCE
        for variance, pairs in zip(sizes.group_variances, self._group_pairs, strict=True):
            covariance.ravel()[pairs] += variance
        covariance.flat[:: len(covariance) + 1] += sizes.noise_variance
        return covariance

    def _by_log_deviations(self, sizes: Sizes, kernel: np.ndarray, by_covariance: np.ndarray) -> list[float]:
        """The misfit's derivative, for the Matérn term, the noise, the drift and each grouping."""
        by_matern = sizes.matern_variance * np.vdot(by_covariance, kernel)
        by_noise = (sizes.noise_variance - _NOISE_FLOOR) * np.trace(by_covariance)
        by_drift = sizes.drift_variance * np.vdot(by_covariance, self._drift)
        by_groupings = [
            variance * by_covariance.ravel()[pairs].sum()
            for variance, pairs in zip(sizes.group_variances, self._group_pairs, strict=True)
        ]
        return [by_matern, by_noise, by_drift, *by_groupings]


def _misfit(covariance: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log marginal likelihood, and row × row, twice its derivative by the covariance.

    With covariance K and w = K⁻¹y, these are y·w / 2 + log |K| / 2, and K⁻¹ − w wᵀ. K is overwritten.
    """
    # The transpose is the same matrix in LAPACK's order, which spares a copy.
    factor = scipy.linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    weights = scipy.linalg.cho_solve((factor, True), targets, check_finite=False)
    misfit = 0.5 * targets @ weights + np.log(factor.diagonal()).sum()
    (inverse_from_factor,) = scipy.linalg.get_lapack_funcs(["potri"], [factor])
    lower_inverse, _status = inverse_from_factor(factor, lower=True, overwrite_c=True)
    by_covariance = np.outer(-weights, weights)
    by_covariance += lower_inverse
    by_covariance += lower_inverse.T
    # Adding the two triangles counted the diagonal twice.
    by_covariance.flat[:: len(targets) + 1] -= lower_inverse.diagonal()
    return misfit, by_covariance


def _by_log_slope_variances(sizes: Sizes, inputs: np.ndarray, by_covariance: np.ndarray) -> np.ndarray:
    """The misfit's derivative, for each input."""
    return 0.5 * sizes.slope_variances * (inputs * (by_covariance @ inputs)).sum(axis=0)


def _by_log_relevance(sizes: Sizes, scaled: np.ndarray, by_squared_distance: np.ndarray) -> np.ndarray:
    """The misfit's derivative, for each input. A pair's squared difference is expanded, so that no pair is visited."""
    squares = by_squared_distance.sum(axis=1) @ scaled**2
    cross_terms = (scaled * (by_squared_distance @ scaled)).sum(axis=0)
    return sizes.matern_variance * (squares - cross_terms)
