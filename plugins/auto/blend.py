"""Weighing several predictors by how they did on the forward folds."""

import numpy as np
import scipy

# The prior weights count as this many months of harvests, so a few lucky months cannot hand everything to one part.
_PRIOR_MONTHS = 40
# Where the best blend is far ahead of the prior, few months are needed: the prior fades by this power of its lead.
_EVIDENCE_POWER = 8
# An extra row of this weight holds the sum at one. It is heavy, since the best part's errors are scaled to length 1.
_SUM_ROW_WEIGHT = 100.0
# Keeps a part with no error at all from dividing by zero.
_TINY = 1e-12


def blend_weights(predicted: np.ndarray, observed: np.ndarray, prior: np.ndarray, months: np.ndarray) -> np.ndarray:
    """A weight for each part, at least zero and adding up to one. `predicted` is row × part.

    They are the weights of least error, drawn toward the `prior` where the rows cover few of their `months`.
    """
    if not len(observed):
        return prior
    errors = predicted - observed[:, None]
    errors /= np.linalg.norm(errors, axis=0).min() + _TINY
    best = _weights_of_least_error(errors)
    prior_months = _PRIOR_MONTHS * _error_ratio_to_prior(errors, prior, months) ** _EVIDENCE_POWER
    month_count = len(np.unique(months))
    trust = month_count / (month_count + prior_months)
    return trust * best / best.sum() + (1 - trust) * prior


def _error_ratio_to_prior(errors: np.ndarray, prior: np.ndarray, months: np.ndarray) -> float:
    """The squared error of weights fitted without the month on which they are scored, as a ratio to the prior's.

    Weights always lead on the rows that they were fitted to, even where one odd season is all that they fit.
    """
    distinct_months = np.unique(months)
    if len(distinct_months) < 2:
        return 1.0
    fitted_squared_error = 0.0
    for month in distinct_months:
        held_out = months == month
        weights = _weights_of_least_error(errors[~held_out])
        fitted_squared_error += np.sum((errors[held_out] @ weights) ** 2)
    return float(fitted_squared_error / (np.sum((errors @ prior) ** 2) + _TINY))


def _weights_of_least_error(errors: np.ndarray) -> np.ndarray:
    """For errors of row × part, weights of at least zero that add up to very nearly one."""
    row_count, part_count = errors.shape
    system = np.vstack([errors, np.full(part_count, _SUM_ROW_WEIGHT)])
    wanted = np.append(np.zeros(row_count), _SUM_ROW_WEIGHT)
    weights, _residual = scipy.optimize.nnls(system, wanted)
    return weights
