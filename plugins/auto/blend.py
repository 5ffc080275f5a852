"""Weighing several predictors by how they did forward in time."""

import numpy as np
import scipy

# The prior counts as this many independent seasons, so a few lucky ones cannot hand everything to one part.
_PRIOR_SEASONS = 20


def blend_weights(predictions: np.ndarray, observed: np.ndarray, prior: np.ndarray, seasons: int) -> np.ndarray:
    """Weights of at least zero that add up to one. `predictions` is row × part."""
    if not len(observed):
        return prior
    errors = (predictions - observed[:, None]) / np.sqrt(len(observed))
    errors /= np.linalg.norm(errors, axis=0).min() + 1e-12
    # A heavy extra row holds the sum at one.
    best = scipy.optimize.nnls(
        np.vstack([errors, np.full(len(prior), 100.0)]), np.append(np.zeros(len(errors)), 100.0)
    )[0]
    # Where the best blend is far ahead of the prior, little evidence is needed.
    gain = (np.linalg.norm(errors @ prior) / (np.linalg.norm(errors @ best) + 1e-12)) ** 2
    trust = seasons * gain**2 / (seasons * gain**2 + _PRIOR_SEASONS)
    return trust * best / best.sum() + (1 - trust) * prior
