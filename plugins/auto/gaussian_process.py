"""A Gaussian process over numeric inputs, with a random effect for each grouping of the rows.

The covariance is a Matérn 5/2 kernel with a relevance for each input, plus a linear kernel, plus one variance for each
grouping, plus noise. Those sizes are tuned by marginal likelihood on a sample of rows. All rows are then fitted through
a bounded set of landmark rows (the subset-of-regressors approximation), so the cost grows in step with the rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # It loads its parts when they are first used, and predicting uses none.

TUNING_ROWS = 800
TUNING_STEPS = 40
LANDMARKS = 1200
_BLOCK_ROWS = 500


@dataclass(frozen=True, eq=False)
class Sizes:
    relevance: np.ndarray
    """For each input, its inverse squared length scale."""
    slopes: np.ndarray
    """For each input, the prior variance of its linear effect."""
    smooth: float
    groups: np.ndarray
    noise: float


def matern(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel between rows already scaled by relevance, and its derivative by squared distance."""
    distance = one @ (-10 * other.T)
    distance += 5 * (one**2).sum(axis=1)[:, None]
    distance += 5 * (other**2).sum(axis=1)
    np.sqrt(np.maximum(distance, 0, out=distance), out=distance)
    decay = np.exp(-distance)
    slope = (1 + distance) * decay
    return slope + distance**2 / 3 * decay, -5 / 6 * slope


def tune(
    inputs: np.ndarray,
    codes: np.ndarray,
    targets: np.ndarray,
    families: np.ndarray,
    freedom: float,
    group_priors: np.ndarray,
    report: Callable[[float], None],
) -> Sizes:
    """The most probable sizes, for standardised inputs and targets.

    `families` is input × family, and says which inputs are alike: those of one variable, or of one phase. An input's
    log relevance is the sum of its families' and a small part of its own, so that few seasons cannot overfit it.
    `freedom` is the prior deviation of those parts, and `group_priors` the expected variance of each column of `codes`.
    """
    rows, width = inputs.shape
    basis = np.hstack([np.full((width, 1), 1.5), freedom * families, 0.75 * freedom * np.eye(width)])
    size = basis.shape[1]
    pairs = [np.flatnonzero(column[:, None] == column) for column in codes.T]
    steps = iter(range(1, 10_000))

    def sizes_at(point: np.ndarray) -> Sizes:
        variances = np.exp(2 * point[2 * size :])
        return Sizes(
            0.1 / width * np.exp(basis @ point[:size]),
            0.1 / width * np.exp(basis @ point[size : 2 * size]),
            0.2 * variances[0],
            group_priors * variances[2:],
            0.05 * variances[1] + 1e-4,
        )

    def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        report(min(1, next(steps) / TUNING_STEPS))
        sizes = sizes_at(point)
        scaled = inputs * np.sqrt(sizes.relevance)
        smooth, slope = matern(scaled, scaled)
        covariance = sizes.smooth * smooth + (inputs * sizes.slopes) @ inputs.T + 1.0
        for variance, same in zip(sizes.groups, pairs, strict=True):
            covariance.ravel()[same] += variance
        covariance.flat[:: rows + 1] += sizes.noise
        factor = scipy.linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        weights = scipy.linalg.cho_solve((factor, True), targets, check_finite=False)
        value = 0.5 * targets @ weights + np.log(factor.diagonal()).sum()
        lower = scipy.linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        # The cost's derivative by the covariance, doubled.
        pull = np.ascontiguousarray(lower.T) + lower - np.outer(weights, weights)
        pull.flat[:: rows + 1] -= lower.diagonal()
        slope *= pull
        by_relevance = sizes.smooth * (slope.sum(axis=1) @ scaled**2 - (scaled * (slope @ scaled)).sum(axis=0))
        by_slopes = 0.5 * sizes.slopes * (inputs * (pull @ inputs)).sum(axis=0)
        by_variances = [sizes.smooth * np.vdot(pull, smooth), (sizes.noise - 1e-4) * np.trace(pull)]
        by_variances += [
            variance * pull.ravel()[same].sum() for variance, same in zip(sizes.groups, pairs, strict=True)
        ]
        return value + 0.5 * point @ point, np.concatenate(
            [by_relevance @ basis, by_slopes @ basis, by_variances]
        ) + point

    start = np.zeros(2 * size + 2 + codes.shape[1])
    options = {"maxfun": TUNING_STEPS, "maxcor": 30}
    return sizes_at(
        scipy.optimize.minimize(
            cost, start, jac=True, method="L-BFGS-B", bounds=[(-5, 5)] * len(start), options=options
        ).x
    )


@dataclass(frozen=True, eq=False)
class Posterior:
    """The fitted mean. Each array of weights has a column for each target."""

    scale: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray
    """For the landmarks, the inputs and a constant."""
    effects: np.ndarray
    """For each level of any grouping, and a last row of zeros for code −1, a level never seen."""

    def predict(self, inputs: np.ndarray, codes: np.ndarray) -> np.ndarray:
        blocks = (
            _columns(inputs[at : at + _BLOCK_ROWS], self.scale, self.landmarks)
            for at in range(0, len(inputs), _BLOCK_ROWS)
        )
        return np.vstack([block @ self.weights for block in blocks]) + self.effects[codes].sum(axis=1)


def posteriors(
    sizes: Sizes, inputs: np.ndarray, codes: np.ndarray, targets: np.ndarray, counts: Sequence[int], seed: int
) -> Iterator[Posterior]:
    """The fit to the first `count` rows, for each of the rising `counts`. `codes` number all levels in one range."""
    scale = np.sqrt(sizes.relevance)
    landmarks = np.random.default_rng(seed).permutation(np.unique(inputs, axis=0))[:LANDMARKS] * scale
    among = matern(landmarks, landmarks)[0] + 1e-6 * np.eye(len(landmarks))
    precision = scipy.linalg.block_diag(among / sizes.smooth, np.diag(1 / sizes.slopes), 1.0)
    level_variances = np.zeros(codes.max() + 1)
    level_variances[codes] = sizes.groups
    members = scipy.sparse.csr_array((np.ones(codes.size), codes.ravel(), np.arange(0, codes.size + 1, codes.shape[1])))
    width = len(precision)
    products, crossed, done = (
        np.zeros((width + targets.shape[1],) * 2),
        np.zeros((members.shape[1], width + targets.shape[1])),
        0,
    )
    for count in counts:
        for at in range(done, count, _BLOCK_ROWS):
            rows = slice(at, min(at + _BLOCK_ROWS, count))
            block = np.hstack([_columns(inputs[rows], scale, landmarks), targets[rows]])
            products += block.T @ block
            crossed += members[rows].T @ block
        done = count
        # The random effects are many but sparse, so they are solved for first and leave a small dense system.
        effects_system = members[:count].T @ members[:count] + scipy.sparse.diags_array(sizes.noise / level_variances)
        solver = scipy.sparse.linalg.splu(effects_system.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        absorbed = solver.solve(crossed)
        reduced = products - crossed.T @ absorbed
        factor = scipy.linalg.lu_factor(reduced[:width, :width] + sizes.noise * precision, check_finite=False)
        weights = scipy.linalg.lu_solve(factor, reduced[:width, width:])
        effects = absorbed[:, width:] - absorbed[:, :width] @ weights
        yield Posterior(scale, landmarks, weights, np.pad(effects, ((0, 1), (0, 0))))


def _columns(inputs: np.ndarray, scale: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.hstack([matern(inputs * scale, landmarks)[0], inputs, np.ones((len(inputs), 1))])
