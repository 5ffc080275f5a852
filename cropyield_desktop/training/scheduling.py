"""Running many fits, on whichever device or process suits the work.

Built-in models train on the GPU in this process. CPU fits, and all fits of an added plugin, go to worker processes.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import numpy as np

from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, ModelFailed, blaming_lost_worker, fit_here
from cropyield_desktop.plugin_host.isolation import SILENCE_LIMIT_S
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, DEFAULT_MODEL
from cropyield_desktop.runtime.devices import gpu_problem
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.workers import Workers
from cropyield_desktop.samples.encoding import Encoding

# About the rows from which one fit of the default model takes as long as starting a worker.
_DEFAULT_MODEL_SLOW_FROM_ROWS = {"cycles": 600, "regions": 5000}


def fit_all(tasks: Sequence[FitTask], device: str, job: Job, workers: Workers | None = None) -> list[FittedModel]:
    """A fitted model for each task, in order. They start in that order too, so put the longest first.

    `device` is `auto`, `cpu` or `cuda`. Pass `workers` to use one pool for several calls.
    """
    fitted = _fit_built_in_models_on_gpu(tasks, device, job)
    remaining = [task for task in tasks if task not in fitted]
    if remaining:
        rest_of_job = job.part(len(fitted) / len(tasks), 1)
        fitted.update(zip(remaining, _fit_one_by_one(remaining, device, rest_of_job, workers), strict=True))
    return [fitted[task] for task in tasks]


def _fit_built_in_models_on_gpu(tasks: Sequence[FitTask], device: str, job: Job) -> dict[FitTask, FittedModel]:
    """The tasks that were fitted there. After any failure, the rest fall back to the CPU."""
    for_gpu = [task for task in tasks if not task.recipe.model.added and _uses_gpu(task, device, job)]
    fitted: dict[FitTask, FittedModel] = {}
    try:
        for group in _grouped_across_seeds(for_gpu):
            stage = job.part(len(fitted) / len(tasks), (len(fitted) + len(group)) / len(tasks))
            fitted.update(zip(group, fit_here(group, "cuda", stage), strict=True))
    except ModelFailed as failure:
        job.on_note(_("The GPU failed, so training goes on with the CPU. {cause}", cause=failure))
    return fitted


def _grouped_across_seeds(tasks: Sequence[FitTask]) -> list[list[FitTask]]:
    """Groups of tasks that differ only in their seed, which a GPU fits side by side."""
    groups: dict[object, list[FitTask]] = defaultdict(list)
    for task in tasks:
        all_but_seed = (
            task.recipe.model.name,
            repr(task.recipe.settings),
            id(task.training.samples),
            id(task.held_out),
        )
        groups[all_but_seed].append(task)
    return list(groups.values())


def _fit_one_by_one(tasks: Sequence[FitTask], device: str, job: Job, workers: Workers | None) -> list[FittedModel]:
    # Built-in models have had their turn on the GPU. An added one gets its own inside its worker.
    calls = [partial(_fit_one, task, device if task.recipe.model.added else "cpu") for task in tasks]
    models = [task.recipe.model for task in tasks]
    added_models = [model for model in models if model.added]
    slow_fit_count = sum(_is_slow(task) for task in tasks)
    if workers is None and not added_models and slow_fit_count <= 1:
        # Starting a worker takes a second or two, which a single slow fit cannot win back.
        return [call(job.step(index, len(calls))) for index, call in enumerate(calls)]

    # Which call killed a worker is not known, and an added plugin is the likeliest.
    suspect = added_models[0] if added_models else models[0]
    with blaming_lost_worker(suspect), nullcontext(workers) if workers else Workers(len(calls)) as pool:
        return pool.run(calls, job, silence_limit_s=SILENCE_LIMIT_S if added_models else None)


def _is_slow(task: FitTask) -> bool:
    samples = task.training.samples
    if task.recipe.model.name == DEFAULT_MODEL:
        return len(samples) >= _DEFAULT_MODEL_SLOW_FROM_ROWS[samples.kind]
    return task.recipe.model.name != BASELINE_MODEL


def _fit_one(task: FitTask, device: str, job: Job) -> FittedModel:
    if _uses_gpu(task, device, job):
        try:
            return fit_here([task], "cuda", job)[0]
        except ModelFailed:
            job.on_note(_("The GPU failed, so training goes on with the CPU. {cause}", cause=""))
    try:
        return fit_here([task], "cpu", job)[0]
    except ModelFailed:
        if not task.may_fail or task.held_out is None:
            raise
        no_answers = np.full(len(task.held_out.samples), np.nan)
        return FittedModel(task.recipe, Encoding({}, {}, []), state=None, predicted_kg_ha=no_answers)


def _uses_gpu(task: FitTask, asked_device: str, job: Job) -> bool:
    """Whether the task should run on a GPU, and one works. A user who asked for one in vain gets a note."""
    gpu_from_rows = task.recipe.model.gpu_from_rows
    if asked_device == "cpu" or gpu_from_rows is None:
        return False
    if asked_device == "auto" and len(task.training.samples) < gpu_from_rows:
        return False
    problem = gpu_problem()
    if problem and asked_device == "cuda":
        job.on_note(_("Training on the CPU. {cause}", cause=problem))
    return not problem
