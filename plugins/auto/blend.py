"""Weighing several predictors by how they did on the forward folds."""

import numpy as np
import scipy

# The prior weights count as this many months of harvests, so a few lucky months cannot hand everything to one part.
_PRIOR_MONTHS = 40
# Where the best blend is far ahead of the prior, few months are needed: they count by this power of its lead.
_EVIDENCE_POWER = 5
# An extra row of this weight holds the sum at one. It is heavy, since the best part's errors are scaled to length 1.
_SUM_ROW_WEIGHT = 100.0
# Keeps a part with no error at all from dividing by zero.
_TINY = 1e-12


def blend_weights(predicted: np.ndarray, observed: np.ndarray, prior: np.ndarray, months: int) -> np.ndarray:
    """A weight for each part, at least zero and adding up to one. `predicted` is row × part.

    They are the weights of least error, drawn toward the `prior` where the rows cover few `months`.
    """
    if not len(observed):
        return prior
    errors = (predicted - observed[:, None]) / np.sqrt(len(observed))
    errors /= np.linalg.norm(errors, axis=0).min() + _TINY
    best = _weights_of_least_error(errors)
    squared_error_ratio = (np.linalg.norm(errors @ prior) / (np.linalg.norm(errors @ best) + _TINY)) ** 2
    evidence = months * squared_error_ratio**_EVIDENCE_POWER
    trust = evidence / (evidence + _PRIOR_MONTHS)
    return trust * best / best.sum() + (1 - trust) * prior


def _weights_of_least_error(errors: np.ndarray) -> np.ndarray:
    """For errors of row × part, weights of at least zero that add up to very nearly one."""
    row_count, part_count = errors.shape
    system = np.vstack([errors, np.full(part_count, _SUM_ROW_WEIGHT)])
    wanted = np.append(np.zeros(row_count), _SUM_ROW_WEIGHT)
    weights, _residual = scipy.optimize.nnls(system, wanted)
    return weights
