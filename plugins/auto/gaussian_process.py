"""A Gaussian process over numeric inputs, with a random effect for each group of rows.

The covariance is a Matérn 5/2 kernel with a relevance for each input, plus a linear kernel, plus one variance for each
grouping, plus a level that drifts with time, plus noise. `size_tuning` finds those sizes on a sample of rows. All rows
are then fitted through a bounded set of landmark rows and times (the subset-of-regressors approximation), so the cost
grows in step with the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # It loads its parts when they are first used, and predicting uses none.

# A fit's time grows with the cube of this, and a stored model's size in step with it.
_LANDMARKS = 1200
# The level is followed from month to month, or less closely in a record of over ten years.
_TIMES_PER_YEAR = 12
_MOST_TIMES = 120
# A level that has drifted, as by a grower's skill or a tired soil, keeps about a third of that after this long.
_DRIFT_YEARS = 1.0
# Rows that are compared with the landmarks together, which bounds the memory.
_BLOCK_ROWS = 500
# Keeps the kernel invertible where two landmarks nearly coincide.
_JITTER = 1e-6
# The prior variance of the constant term: that of the standardised targets themselves.
CONSTANT_VARIANCE = 1.0


@dataclass(frozen=True, eq=False)
class TrainingPoints:
    """What a process learns from."""

    inputs: np.ndarray
    """Row × input, standardised."""
    codes: np.ndarray
    """Row × grouping: the row's group. One range of numbers runs through the groups of all groupings."""
    years: np.ndarray
    """For each row, its time in years."""
    targets: np.ndarray
    """For each row, standardised."""

    def take(self, rows: np.ndarray) -> "TrainingPoints":
        """The rows at these positions."""
        return TrainingPoints(self.inputs[rows], self.codes[rows], self.years[rows], self.targets[rows])

    def with_inputs(self, used: np.ndarray) -> "TrainingPoints":
        """The same rows, with only the inputs where `used` is true."""
        return replace(self, inputs=self.inputs[:, used])


@dataclass(frozen=True, eq=False)
class Sizes:
    """The sizes of the covariance's terms, elsewhere called hyperparameters."""

    relevance: np.ndarray
    """For each input, its inverse squared length scale in the Matérn kernel."""
    slope_variances: np.ndarray
    """For each input, the prior variance of its linear effect."""
    matern_variance: float
    group_variances: np.ndarray
    """For each grouping, the prior variance of its random effects."""
    drift_variance: float
    noise_variance: float


@dataclass(frozen=True, eq=False)
class Posterior:
    """The fitted mean. The names and shapes of its fields are those of stored models."""

    scale: np.ndarray
    """For each input, the square root of its relevance."""
    landmarks: np.ndarray
    """Landmark × input, scaled."""
    landmark_years: np.ndarray
    weights: np.ndarray
    """Regressor × 1: for the landmarks, the landmark years, the inputs and a constant."""
    effects: np.ndarray
    """Group × 1, with a last row of zero for code −1, a group never seen."""

    def predict(self, inputs: np.ndarray, codes: np.ndarray, years: np.ndarray) -> np.ndarray:
        """Row × 1: the standardised target."""
        blocks = []
        for start in range(0, len(inputs), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            regressors = _regressors(inputs[rows], years[rows], self.scale, self.landmarks, self.landmark_years)
            blocks.append(regressors @ self.weights)
        return np.vstack(blocks) + self.effects[codes].sum(axis=1)


def matern(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel between two sets of scaled rows, and its derivative by their squared distance. Each is one × other.

    With d = √5 × distance, the kernel is (1 + d + d²/3) exp(−d), and the derivative is −5/6 (1 + d) exp(−d).
    """
    # d² = 5 (|a|² + |b|² − 2 a·b), built in place because the matrix is large.
    d = one @ (-10 * other.T)
    d += 5 * (one**2).sum(axis=1)[:, None]
    d += 5 * (other**2).sum(axis=1)
    np.maximum(d, 0, out=d)
    np.sqrt(d, out=d)
    decay = np.exp(-d)
    first_terms = d * decay
    kernel = np.multiply(d, first_terms, out=d)
    kernel /= 3
    first_terms += decay
    kernel += first_terms
    first_terms *= -5 / 6
    return kernel, first_terms


def drift_kernel(one_years: np.ndarray, other_years: np.ndarray) -> np.ndarray:
    """One × other: how much of the drifted level two times share."""
    return np.exp(-np.abs(one_years[:, None] - other_years) / _DRIFT_YEARS)


def posteriors(
    sizes: Sizes, observed: TrainingPoints, row_counts: Sequence[int], lots: np.ndarray
) -> Iterator[Posterior]:
    """The fit to the first so many rows, for each of the rising `row_counts`. Each adds to the sums of the last.

    The rows with the lowest `lots` become the landmarks.
    """
    scale = np.sqrt(sizes.relevance)
    landmarks = _first_distinct(observed.inputs[np.argsort(lots)], _LANDMARKS) * scale
    landmark_years = _even_times(observed.years)
    weight_penalty = sizes.noise_variance * _prior_precision(sizes, landmarks, landmark_years)
    effect_penalty = sizes.noise_variance / _variance_by_group(sizes, observed.codes)
    membership = _membership(observed.codes)

    # The columns of both sums are the regressors, and then the target.
    column_count = len(weight_penalty) + 1
    products = np.zeros((column_count, column_count))
    group_sums = np.zeros((membership.shape[1], column_count))
    rows_summed = 0
    for count in row_counts:
        for start in range(rows_summed, count, _BLOCK_ROWS):
            rows = slice(start, min(start + _BLOCK_ROWS, count))
            regressors = _regressors(observed.inputs[rows], observed.years[rows], scale, landmarks, landmark_years)
            block = np.hstack([regressors, observed.targets[rows, None]])
            products += block.T @ block
            group_sums += membership[rows].T @ block
        rows_summed = count
        effects_system = membership[:count].T @ membership[:count] + scipy.sparse.diags_array(effect_penalty)
        weights, effects = _solve(products, group_sums, effects_system, weight_penalty)
        yield Posterior(
            scale=scale,
            landmarks=landmarks,
            landmark_years=landmark_years,
            weights=weights,
            effects=np.pad(effects, ((0, 1), (0, 0))),
        )


def _first_distinct(rows: np.ndarray, most: int) -> np.ndarray:
    _distinct, first_places = np.unique(rows, axis=0, return_index=True)
    return rows[np.sort(first_places)[:most]]


def _even_times(years: np.ndarray) -> np.ndarray:
    count = min(_MOST_TIMES, 1 + round(np.ptp(years) * _TIMES_PER_YEAR))
    return np.linspace(years.max(), years.min(), count)


def _regressors(
    inputs: np.ndarray, years: np.ndarray, scale: np.ndarray, landmarks: np.ndarray, landmark_years: np.ndarray
) -> np.ndarray:
    """Row × regressor: the kernels with each landmark and landmark year, the inputs themselves, and a constant."""
    kernel = matern(inputs * scale, landmarks)[0]
    return np.hstack([kernel, drift_kernel(years, landmark_years), inputs, np.ones((len(inputs), 1))])


def _prior_precision(sizes: Sizes, landmarks: np.ndarray, landmark_years: np.ndarray) -> np.ndarray:
    """Regressor × regressor: the inverse of the weights' prior covariance."""
    kernel = matern(landmarks, landmarks)[0] + _JITTER * np.eye(len(landmarks))
    return scipy.linalg.block_diag(
        kernel / sizes.matern_variance,
        drift_kernel(landmark_years, landmark_years) / sizes.drift_variance,
        np.diag(1 / sizes.slope_variances),
        1 / CONSTANT_VARIANCE,
    )


def _variance_by_group(sizes: Sizes, codes: np.ndarray) -> np.ndarray:
    """For each group, the prior variance of its grouping."""
    variances = np.zeros(codes.max() + 1)
    variances[codes] = sizes.group_variances
    return variances


def _membership(codes: np.ndarray) -> "scipy.sparse.csr_array":
    """Row × group, sparse: 1 where the row is in the group."""
    row_starts = np.arange(0, codes.size + 1, codes.shape[1])
    return scipy.sparse.csr_array((np.ones(codes.size), codes.ravel(), row_starts))


def _solve(
    products: np.ndarray, group_sums: np.ndarray, effects_system: "scipy.sparse.sparray", weight_penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, regressor × 1, and the random effects, group × 1, of penalised least squares.

    The random effects are many but sparse, so they are solved for first, and leave a small dense system.
    """
    # The system is symmetric and positive definite, so it needs no pivoting.
    sparse_factor = scipy.sparse.linalg.splu(
        effects_system.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    absorbed = sparse_factor.solve(group_sums)
    reduced = products - group_sums.T @ absorbed
    regressors = slice(None, -1)
    target = slice(-1, None)
    dense_system = reduced[regressors, regressors] + weight_penalty
    # The transpose is the same matrix in LAPACK's order, which spares a copy.
    dense_factor = scipy.linalg.lu_factor(dense_system.T, overwrite_a=True, check_finite=False)
    weights = scipy.linalg.lu_solve(dense_factor, reduced[regressors, target])
    effects = absorbed[:, target] - absorbed[:, regressors] @ weights
    return weights, effects
