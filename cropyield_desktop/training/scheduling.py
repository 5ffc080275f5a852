"""Running many fits, on whichever device or process suits the work."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial

import numpy as np

from cropyield_desktop.plugin_host.fitting import (
    SILENCE_LIMIT_S,
    FitTask,
    FittedModel,
    ModelFailed,
    blaming_lost_worker,
    fit_here,
)
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL
from cropyield_desktop.runtime.devices import gpu_problem
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.workers import Workers
from cropyield_desktop.samples.encoding import Encoding


def fit_all(tasks: Sequence[FitTask], device: str, job: Job, workers: Workers | None = None) -> list[FittedModel]:
    """Fit the tasks, on the GPU where that is faster and otherwise on all cores. Put the longest first."""
    fitted: dict[FitTask, FittedModel] = {}
    on_gpu: dict[object, list[FitTask]] = {}
    for task in tasks:
        if not task.recipe.model.added and choose_device(device, task.recipe.model, len(task.rows[1]), job) == "cuda":
            on_gpu.setdefault(
                (task.recipe.model.name, repr(task.recipe.settings), id(task.rows[0]), id(task.held_out)), []
            ).append(task)
    try:
        for seeds in on_gpu.values():
            stage = job.part(len(fitted) / len(tasks), (len(fitted) + len(seeds)) / len(tasks))
            fitted |= zip(seeds, fit_here(seeds, "cuda", stage), strict=True)
    except ModelFailed as failure:
        job.on_note(_("The GPU failed, so training goes on with the CPU. {cause}", cause=failure))
    rest = [task for task in tasks if task not in fitted]
    calls = [partial(_fit_alone, task, device if task.recipe.model.added else "cpu") for task in rest]
    job = job.part(len(fitted) / max(1, len(tasks)), 1)
    added = [task.recipe.model for task in rest if task.recipe.model.added]
    if not workers and not added and sum(task.recipe.model.name != BASELINE_MODEL for task in rest) <= 1:
        # Starting a worker takes a second or two, which a single fit cannot win back.
        results = [call(job.step(index, len(calls))) for index, call in enumerate(calls)]
    else:
        with (
            blaming_lost_worker((added or [tasks[0].recipe.model])[0]),
            nullcontext(workers) if workers else Workers(len(calls)) as pool,
        ):
            results = pool.run(calls, job, SILENCE_LIMIT_S if added else None)
    fitted |= zip(rest, results, strict=True)
    return [fitted[task] for task in tasks]


def _fit_alone(task: FitTask, device: str, job: Job) -> FittedModel:
    if choose_device(device, task.recipe.model, len(task.rows[1]), job) == "cuda":
        with suppress(ModelFailed):
            return fit_here([task], "cuda", job)[0]
        job.on_note(_("The GPU failed, so training goes on with the CPU. {cause}", cause=""))
    try:
        return fit_here([task], "cpu", job)[0]
    except ModelFailed:
        if not (task.may_fail and task.held_out):
            raise
        return FittedModel(
            task.recipe, Encoding({}, {}, []), None, predicted_kg_ha=np.full(len(task.held_out[1]), np.nan)
        )


def choose_device(asked: str, model: ModelInfo, rows: int, job: Job) -> str:
    if asked == "cpu" or model.gpu_from_rows is None or (asked == "auto" and rows < model.gpu_from_rows):
        return "cpu"
    if (problem := gpu_problem()) and asked == "cuda":
        job.on_note(_("Training on the CPU. {cause}", cause=problem))
    return "cpu" if problem else "cuda"
