"""The check that every model must pass: it learns an easy problem, repeats itself, and survives being stored."""

import io

import numpy as np

from cropyield_desktop.plugin_host.easy_problems import easy_problem
from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe, fit_here
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.samples import Examples, Samples

# Of the error of always giving the mean. A judgement: the check is for a model that learns nothing, not for a weak one.
_MAX_ERROR_SHARE = 0.7
# Relative, and a judgement: both leave room for 32-bit rounding. Other rows in a batch change the order of sums, so
# the second is wider.
_SAME_SEED_TOLERANCE = 1e-5
_REOPENED_TOLERANCE = 1e-4


def check_model(model: ModelInfo, job: Job) -> None:
    """Raises a refusal that says what is wrong. It runs the model's code in this process."""
    for kind in model.kinds:
        examples = easy_problem(kind)
        earlier, later = examples.samples.forward_folds()[-1]
        held_out = examples.take(later)
        task = FitTask(Recipe(model), examples.take(earlier), held_out)
        (fitted,) = fit_here([task], "cpu", job)
        (fitted_again,) = fit_here([task], "cpu", job)
        _check_it_learns(fitted, held_out)
        _check_it_repeats_itself(fitted, fitted_again)
        _check_it_survives_storing(fitted, held_out.samples, job)


def _check_it_learns(fitted: FittedModel, held_out: Examples) -> None:
    error_kg_ha = np.sqrt(np.mean((fitted.predicted_kg_ha - held_out.yield_kg_ha) ** 2))
    if error_kg_ha > _MAX_ERROR_SHARE * held_out.yield_kg_ha.std():
        raise Refusal(_("{name} did not learn an easy problem", name=fitted.recipe.model.name))


def _check_it_repeats_itself(fitted: FittedModel, fitted_again: FittedModel) -> None:
    if not np.allclose(fitted.predicted_kg_ha, fitted_again.predicted_kg_ha, rtol=_SAME_SEED_TOLERANCE):
        name = fitted.recipe.model.name
        raise Refusal(_("{name} gave different answers for the same seed. Pass training.seed on", name=name))


def _check_it_survives_storing(fitted: FittedModel, held_out: Samples, job: Job) -> None:
    reopened = FittedModel(fitted.recipe, fitted.encoding, _through_a_file(fitted.state), refit_on=fitted.refit_on)
    # Backwards and fewer, since the product asks for rows in any order and number.
    some = np.arange(len(held_out))[::-2]
    predicted_kg_ha = reopened.predict(held_out.take(some), job)
    if not np.allclose(fitted.predicted_kg_ha[some], predicted_kg_ha, rtol=_REOPENED_TOLERANCE):
        raise Refusal(
            _(
                "{name} gave different answers after it was stored and reopened, or for rows in another order",
                name=fitted.recipe.model.name,
            )
        )


def _through_a_file(state: dict[str, np.ndarray] | None) -> dict[str, np.ndarray] | None:
    if state is None:
        return None
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **state)
    file.seek(0)
    return dict(np.load(file))
