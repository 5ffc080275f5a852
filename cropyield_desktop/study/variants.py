"""Fitting the study's variants. One that several tables share is fitted once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, DEFAULT_MODEL, find_model
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import ngettext
from cropyield_desktop.study.protocol import StudyCycles
from cropyield_desktop.training.scheduling import fit_all

PROPOSED_MODEL = "cnn-lstm-am"
# These two are not the paper's, and are fitted once whatever the seeds, so their deviation is 0.
_FITTED_ONCE = (DEFAULT_MODEL, BASELINE_MODEL)

Split = tuple[np.ndarray, np.ndarray]
"""The positions of the cycles to train on, and of the later ones to test on."""


@dataclass(frozen=True)
class Variant:
    """A model and its inputs. The defaults are the paper's proposal."""

    phases: int | None
    """How many of the first phases it sees, or None for the whole season as one."""
    model: str = PROPOSED_MODEL
    winsorize: bool = True
    scaling: str = "z-score"


@dataclass(frozen=True, eq=False)
class VariantFits:
    """A variant as fitted for each seed, and within that for each split."""

    by_seed: list[list[FittedModel]]

    @property
    def predicted_kg_ha(self) -> np.ndarray:
        """Seed × test cycle, with one split's cycles after another's."""
        return np.array([np.concatenate([fit.predicted_kg_ha for fit in by_split]) for by_split in self.by_seed])

    @property
    def on_last_split(self) -> list[FittedModel]:
        """For each seed, the model that was trained on the most cycles."""
        return [by_split[-1] for by_split in self.by_seed]


def fit_variants(
    variants: Iterable[Variant],
    cycles: StudyCycles,
    splits: list[Split],
    *,
    seeds: int,
    epochs: int,
    device: str,
    job: Job,
) -> dict[Variant, VariantFits]:
    """The fits of each distinct variant. All are scheduled together, to keep every worker busy."""
    tasks = {variant: _tasks(variant, cycles, splits, seeds, epochs) for variant in dict.fromkeys(variants)}
    all_tasks = [task for by_seed in tasks.values() for by_split in by_seed for task in by_split]
    job.report(0, ngettext("Fitting {count} model", "Fitting {count} models", len(all_tasks)))
    fitted = dict(zip(all_tasks, fit_all(all_tasks, device, job), strict=True))
    return {
        variant: VariantFits([[fitted[task] for task in by_split] for by_split in by_seed])
        for variant, by_seed in tasks.items()
    }


def _tasks(variant: Variant, cycles: StudyCycles, splits: list[Split], seeds: int, epochs: int) -> list[list[FitTask]]:
    """Seed × split."""
    examples = cycles.whole_season() if variant.phases is None else cycles.first_phases(variant.phases)
    # All seeds share these objects, which is how a GPU knows that it can train them side by side.
    split_examples = [(examples.take(earlier), examples.take(later)) for earlier, later in splits]
    model = find_model(variant.model, "cycles")
    chosen = {"epochs": epochs, "winsorize": variant.winsorize, "scaling": variant.scaling}
    seed_count = 1 if variant.model in _FITTED_ONCE else seeds
    return [
        [FitTask(Recipe(model, chosen, seed), training, held_out) for training, held_out in split_examples]
        for seed in range(seed_count)
    ]
