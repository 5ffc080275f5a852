"""Running the study: clean the cycles, fit every variant that is asked for, and make the tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.samples import Examples, Samples
from cropyield_desktop.study.attention import attention_table
from cropyield_desktop.study.comparisons import comparison_table, contenders_by_part
from cropyield_desktop.study.illustrations import planning_figure, prediction_table, three_cases
from cropyield_desktop.study.protocol import study_cycles
from cropyield_desktop.study.results import Study, StudyFacts
from cropyield_desktop.study.variants import PROPOSED_MODEL, Split, Variant, fit_variants
from cropyield_desktop.training.validation import split_in_time

PARTS = ("models", "phases_vs_season", "phases_known", "preprocessing", "attention")
# How far along the progress bar is when the fits are done.
_FITTED = 0.97
# Two more than the paper prints.
_DECIMALS = 4


@dataclass(frozen=True)
class StudyDesign:
    """What to run. The seeds and epochs default to the paper's."""

    parts: Sequence[str] = PARTS
    seeds: int = 5
    epochs: int = 100
    cross_validate: bool = False
    """Whether to test on the forward folds, in place of the paper's one split."""
    crop: str | None = None
    """By default the crop with the most finished cycles."""
    device: str = "auto"


def run_study(known: Known, design: StudyDesign, job: Job) -> Study:
    """The tables of the parts that are asked for, with the paper's own figures beside them."""
    crop = design.crop or known.main_crop()
    cycles = study_cycles(known, CropHistory.of(known, crop))
    examples = Examples(cycles.by_phase, cycles.yield_kg_ha)
    splits = _splits(examples.samples, design.cross_validate)
    tested = examples.take(np.concatenate([later for _earlier, later in splits]))
    area_ha = _plots_area_ha(known, crop)

    comparisons = {part: rows for part, rows in contenders_by_part(cycles.phase_count).items() if part in design.parts}
    variants = [contender.variant for contenders in comparisons.values() for contender in contenders]
    proposed = Variant(cycles.phase_count)
    if "attention" in design.parts:
        variants.append(proposed)
    fits = fit_variants(
        variants,
        cycles,
        splits,
        seeds=design.seeds,
        epochs=design.epochs,
        device=design.device,
        job=job.part(0, _FITTED),
    )

    tables = {"missing_weather": cycles.missing_weather}
    for part, contenders in comparisons.items():
        tables[part] = comparison_table(part, contenders, fits, tested.yield_kg_ha)
    if "attention" in design.parts:
        _earlier, last_tested = splits[-1]
        tables["attention"] = attention_table(fits[proposed].on_last_split, examples.take(last_tested), job)
    if "models" in design.parts:
        by_model = {each.variant.model: fits[each.variant].predicted_kg_ha for each in comparisons["models"]}
        tables |= _illustrations(tested, by_model, area_ha)

    facts = StudyFacts(
        crop=crop,
        made_at=datetime.now().isoformat(" ", "seconds"),
        cycles=len(cycles.yield_kg_ha),
        left_out=cycles.left_out,
        interpolated=cycles.interpolated,
        tested=len(tested.yield_kg_ha),
        zeros=int((tested.yield_kg_ha == 0).sum()),
        folds=len(splits),
        seeds=design.seeds,
        epochs=design.epochs,
        area_ha=area_ha,
        revision=known.records.revision,
    )
    return Study(facts, {name: table.round(_DECIMALS) for name, table in tables.items()})


def _splits(samples: Samples, cross_validate: bool) -> list[Split]:
    """The forward folds, if they are asked for and there are any, and otherwise the paper's one split."""
    folds = samples.forward_folds() if cross_validate else []
    if folds:
        return folds
    # The paper's validation rows serve tuning only, and the study tunes nothing.
    training, _validation, test = split_in_time(samples)
    return [(training, test)]


def _plots_area_ha(known: Known, crop: str) -> float:
    """The area of all plots that have grown the crop, each as in its last cycle."""
    of_crop = known.cycles[known.cycles["crop"] == crop]
    return float(of_crop.groupby("plot")["area_ha"].last().sum())


def _illustrations(tested: Examples, by_model: dict[str, np.ndarray], area_ha: float) -> dict[str, pd.DataFrame]:
    """The tables that come with the comparison of models, from each one's predicted kg/ha, seed × cycle."""
    first_seed_kg_ha = by_model[PROPOSED_MODEL][0]
    predictions = prediction_table(tested, first_seed_kg_ha)
    return {
        "predictions": predictions,
        "cases": three_cases(predictions),
        "planning": planning_figure(tested.yield_kg_ha, by_model, area_ha),
    }
