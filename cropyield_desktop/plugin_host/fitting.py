"""Fitting models and asking them for yields, on whichever device or process suits the work."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Training
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.workers import resident_worker
from cropyield_desktop.samples.encoding import Encoding
from cropyield_desktop.samples.samples import Examples

T = TypeVar("T")
# How long an added plugin may go without reporting before it counts as hung.
SILENCE_LIMIT_S = 300.0
_KEPT_IN_WORKER = 8
_in_worker: dict[str, "FittedModel"] = {}


class ModelFailed(Refusal):
    """A model raised an error or gave no usable answer."""


@dataclass(frozen=True)
class Recipe:
    model: ModelInfo
    chosen: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    @property
    def settings(self) -> dict[str, Any]:
        return {setting.name: self.chosen.get(setting.name, setting.default) for setting in self.model.settings}


@dataclass(frozen=True, eq=False)
class FitTask:
    recipe: Recipe
    rows: Examples
    held_out: Examples | None = None
    """Rows to predict once fitted."""
    drawn: bool = False
    """Whether to follow the loss on the held-out rows, and send the curves to the job."""
    may_fail: bool = False
    """Whether a failure gives NaN for the held-out rows instead of an error, as suits a trial of settings."""


@dataclass(eq=False)
class FittedModel:
    recipe: Recipe
    encoding: Encoding
    state: dict[str, np.ndarray] | None
    rows: Examples | None = None
    """The training rows of a model that cannot save, from which it is fitted again."""
    predicted_kg_ha: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """For the task's held-out rows, or for the training rows if the model validates itself and there were none."""
    losses: list[dict[str, float]] = field(default_factory=list)
    device: str = "cpu"
    _model: Model | None = None
    _identity: str = field(default_factory=lambda: uuid.uuid4().hex)

    def predict(self, samples: Samples, job: Job = UNWATCHED) -> np.ndarray:
        return self._ask(_checked_prediction, samples, job)

    def attention(self, samples: Samples, job: Job = UNWATCHED) -> np.ndarray | None:
        return self._ask(_attention, samples, job)

    def __getstate__(self) -> dict[str, Any]:
        # A class from a loose file cannot be pickled across to another process.
        return self.__dict__ | {"_model": None}

    def _ask(self, question: Callable[[Model, Samples], T], samples: Samples, job: Job) -> T:
        job.check()
        if not self.recipe.model.added:
            return self._answer(question, samples, job)
        with blaming_lost_worker(self.recipe.model), resident_worker(job) as worker:
            return worker.run(
                [partial(self._answer_in_worker, question, samples)],
                replace(job, on_progress=UNWATCHED.on_progress, on_losses=UNWATCHED.on_losses),
                SILENCE_LIMIT_S,
            )[0]

    def _answer_in_worker(self, question: Callable[[Model, Samples], T], samples: Samples, job: Job) -> T:
        # The first copy to arrive stays, so that the model is loaded or refitted only once.
        while len(_in_worker) > _KEPT_IN_WORKER:
            del _in_worker[next(iter(_in_worker))]
        return _in_worker.setdefault(self._identity, self)._answer(question, samples, job)

    def _answer(self, question: Callable[[Model, Samples], T], samples: Samples, job: Job) -> T:
        with _blaming(self.recipe.model):
            return question(self._loaded(job), self.encoding.apply(samples))

    def _loaded(self, job: Job) -> Model:
        if self._model is None:
            model = self.recipe.model.model_class()(self.recipe.settings)
            if self.state is not None:
                model.load(self.state)
            elif self.rows is not None:
                model.fit(self.encoding.apply(self.rows[0]), self.rows[1], Training(self.recipe.seed, job=job))
            self._model = model
        return self._model


def fit_here(tasks: Sequence[FitTask], device: str, job: Job) -> list[FittedModel]:
    """Tasks that differ only in their seed, on this thread."""
    first, losses = tasks[0], []

    def on_losses(step: int, values: dict[str, float]) -> None:
        if first.drawn:
            losses.append({"step": step, **{name: float(value) for name, value in values.items()}})
            job.on_losses(step, values)

    encoding = Encoding.learn(first.rows[0])
    samples, yield_kg_ha = encoding.apply(first.rows[0]), first.rows[1].copy()
    held_out = first.held_out and (encoding.apply(first.held_out[0]), first.held_out[1])
    training = Training(
        device=device, validation=held_out if first.drawn else None, job=replace(job, on_losses=on_losses)
    )
    results = []
    with _blaming(first.recipe.model):
        model_class = first.recipe.model.model_class()
        models = [model_class(task.recipe.settings) for task in tasks]
        model_class.fit_many(
            [
                (model, samples, yield_kg_ha, replace(training, seed=task.recipe.seed))
                for model, task in zip(models, tasks, strict=True)
            ]
        )
        for model, task in zip(models, tasks, strict=True):
            state = _checked_state(model)
            fitted = FittedModel(
                task.recipe,
                encoding,
                state,
                task.rows if state is None else None,
                losses=losses,
                device=device,
                _model=model,
            )
            if held_out:
                fitted.predicted_kg_ha = _checked_prediction(model, held_out[0])
            elif model.validates_itself:
                fitted.predicted_kg_ha = np.maximum(model.validated_kg_ha, 0)
            results.append(fitted)
    return results


def _checked_prediction(model: Model, samples: Samples) -> np.ndarray:
    predicted = np.asarray(model.predict(samples), float).ravel()
    if len(predicted) != len(samples):
        raise ValueError(_("it gave {given} yields for {asked} rows", given=len(predicted), asked=len(samples)))
    if not np.isfinite(predicted).all():
        raise ValueError(_("it gave a yield that is not a finite number"))
    return np.maximum(predicted, 0)


def _checked_state(model: Model) -> dict[str, np.ndarray] | None:
    saved = model.save()
    state = None if saved is None else {str(name): np.asarray(values) for name, values in saved.items()}
    if state and any(values.dtype.hasobject for values in state.values()):
        raise ValueError(_("its save gave something other than arrays of numbers or text"))
    return state


def _attention(model: Model, samples: Samples) -> np.ndarray | None:
    return model.attention(samples)


@contextmanager
def blaming_lost_worker(model: ModelInfo) -> Iterator[None]:
    try:
        yield
    except ChildProcessError as error:
        raise ModelFailed(_("The model {name} failed: {cause}", name=model.name, cause=error)) from error


@contextmanager
def _blaming(model: ModelInfo) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"{error} ({type(error).__name__})"
        raise ModelFailed(_("The model {name} failed: {cause}", name=model.name, cause=cause)) from error
