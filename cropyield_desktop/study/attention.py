"""The paper's Table 9: the proposed network's attention, and beside it each input's permutation importance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.fitting import FittedModel
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.study.published import beside_published
from cropyield_desktop.training.scores import scores

ATTENTION_COLUMNS: Columns = {
    "phase": "the phase, from 1",
    "variable": "one of the paper's weather variables",
    "attention": "the mean attention on this input over the test cycles and seeds; the column adds up to 1",
    "importance_kg_ha": "how much the test RMSE grows when this input is shuffled among the cycles",
    "published_attention": "the attention in the paper's Table 9",
}


def attention_table(models: list[FittedModel], held_out: Examples, job: Job) -> pd.DataFrame:
    """A row for each input, with the `ATTENTION_COLUMNS`. The models, one for each seed, were tested on `held_out`."""
    samples = held_out.samples
    importance_by_seed = [_permutation_importance_kg_ha(model, held_out, job) for model in models]
    attention_by_seed = [np.asarray(model.attention(samples, job)).mean(axis=0).ravel() for model in models]
    phases = range(1, samples.sequence.shape[1] + 1)
    table = pd.DataFrame(
        {"attention": np.mean(attention_by_seed, axis=0), "importance_kg_ha": np.mean(importance_by_seed, axis=0)},
        index=pd.MultiIndex.from_product([phases, samples.channels], names=["phase", "variable"]),
    )
    return beside_published("attention", table.reset_index())


def _permutation_importance_kg_ha(model: FittedModel, held_out: Examples, job: Job) -> np.ndarray:
    """For each input, one phase's variables after another's: the growth of the RMSE when it is shuffled."""
    samples = held_out.samples
    cycle_count, phase_count, variable_count = samples.sequence.shape
    input_count = phase_count * variable_count
    # A copy of the cycles for each input, so that one prediction serves them all.
    copies = np.repeat(samples.sequence[None], input_count, axis=0).reshape(input_count, cycle_count, input_count)
    random = np.random.default_rng(model.recipe.seed)
    for shuffled_input, copy in enumerate(copies):
        copy[:, shuffled_input] = random.permutation(copy[:, shuffled_input])
    repeated = samples.take(np.tile(np.arange(cycle_count), input_count))
    shuffled = replace(repeated, sequence=copies.reshape(-1, phase_count, variable_count))
    errors_kg_ha = model.predict(shuffled, job).reshape(input_count, cycle_count) - held_out.yield_kg_ha
    shuffled_rmse = np.sqrt((errors_kg_ha**2).mean(axis=1))
    return shuffled_rmse - scores(held_out.yield_kg_ha, model.predicted_kg_ha)["rmse"]
