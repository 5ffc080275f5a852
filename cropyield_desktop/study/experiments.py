"""Running the study. Every table asks for its variants, and a variant that several share is fitted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, DEFAULT_MODEL, find_model
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.study.protocol import StudyRows, study_rows
from cropyield_desktop.study.published import beside_published
from cropyield_desktop.study.results import Study
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.scores import scores
from cropyield_desktop.training.validation import split_in_time

PARTS = ("models", "phases_vs_season", "phases_known", "preprocessing", "attention")
PROPOSED = "cnn-lstm-am"
# Slowest first, so that the workers finish together.
_MODELS = (DEFAULT_MODEL, PROPOSED, "lstm-am", "cnn-lstm", "lstm", "cnn", "xgboost", BASELINE_MODEL)
_WHOLE_SEASON = 0


@dataclass(frozen=True)
class StudyDesign:
    parts: Sequence[str] = PARTS
    seeds: int = 5
    epochs: int = 100
    cross_validate: bool = False
    crop: str | None = None
    """By default the crop with the most finished cycles."""
    device: str = "auto"


@dataclass(frozen=True)
class _Variant:
    phases: int
    model: str = PROPOSED
    winsorize: bool = True
    scaling: str = "z-score"


def run_study(known: Known, design: StudyDesign, job: Job) -> Study:
    crop = design.crop or known.main_crop()
    rows = study_rows(known, CropHistory.of(known, crop))
    training, _validation, test = split_in_time(rows.by_phase)
    splits = (rows.by_phase.forward_folds() if design.cross_validate else []) or [(training, test)]
    tested = np.concatenate([later for _earlier, later in splits])
    proposed = _Variant(rows.by_phase.sequence.shape[1])
    wanted = {part: variants for part, variants in _variants(proposed).items() if part in design.parts}
    fits = _fit_variants(
        [variant for part in wanted.values() for _labels, variant in part], rows, splits, design, job.part(0, 0.97)
    )
    predicted = {
        variant: np.array([np.concatenate([fit.predicted_kg_ha for fit in seed]) for seed in seeds])
        for variant, seeds in fits.items()
    }
    observed, tables = rows.yield_kg_ha[tested], {"missing_weather": rows.missing_weather}
    for part, variants in wanted.items():
        tables[part] = pd.DataFrame([labels | _summary(observed, predicted[variant]) for labels, variant in variants])
    if "attention" in wanted:
        last = splits[-1][1]
        tables["attention"] = _attention(
            [seed[-1] for seed in fits[proposed]], Examples(rows.by_phase, rows.yield_kg_ha).take(last), job
        )
    area_ha = float(known.cycles[known.cycles["crop"] == crop].groupby("plot")["area_ha"].last().sum())
    if "models" in wanted:
        tables["models"] = tables["models"].sort_values("rmse")
        by_model = {variant.model: predicted[variant] for _labels, variant in wanted["models"]}
        tables |= _illustrations(rows.by_phase.keys["name"].iloc[tested], observed, by_model, area_ha)
    facts = {
        "crop": crop,
        "made_at": datetime.now().isoformat(" ", "seconds"),
        "cycles": len(rows.yield_kg_ha),
        "left_out": rows.left_out,
        "interpolated": rows.interpolated,
        "tested": len(tested),
        "zeros": int((observed == 0).sum()),
        "folds": len(splits),
        "seeds": design.seeds,
        "epochs": design.epochs,
        "area_ha": area_ha,
    }
    return Study(facts, {name: beside_published(name, table).round(4) for name, table in tables.items()})


def _variants(proposed: _Variant) -> dict[str, list[tuple[dict[str, object], _Variant]]]:
    return {
        "models": [({"model": name}, replace(proposed, model=name)) for name in _MODELS],
        "phases_vs_season": [({"inputs": "by_phase"}, proposed), ({"inputs": "whole_season"}, _Variant(_WHOLE_SEASON))],
        "phases_known": [({"phases": count}, _Variant(count)) for count in range(proposed.phases, 0, -1)],
        "preprocessing": [
            (
                {"winsorized": "yes" if clip else "no", "scaling": scaling},
                replace(proposed, winsorize=clip, scaling=scaling),
            )
            for clip, scaling in product((True, False), ("z-score", "min-max", "none"))
        ],
        "attention": [({}, proposed)],
    }


def _fit_variants(
    variants: list[_Variant],
    rows: StudyRows,
    splits: list[tuple[np.ndarray, np.ndarray]],
    design: StudyDesign,
    job: Job,
) -> dict[_Variant, list[list[FittedModel]]]:
    """For each variant, seed and split, the fitted model."""
    tasks: dict[_Variant, list[list[FitTask]]] = {}
    for variant in dict.fromkeys(variants):
        samples = rows.by_season if variant.phases == _WHOLE_SEASON else rows.first_phases(variant.phases)
        pairs = [[Examples(samples, rows.yield_kg_ha).take(part) for part in split] for split in splits]
        model = find_model(variant.model, "cycles")
        chosen = {"epochs": design.epochs, "winsorize": variant.winsorize, "scaling": variant.scaling}
        seeds = 1 if variant.model in (DEFAULT_MODEL, BASELINE_MODEL) else design.seeds
        tasks[variant] = [
            [FitTask(Recipe(model, chosen, seed), earlier, later) for earlier, later in pairs] for seed in range(seeds)
        ]
    flat = [task for seeds in tasks.values() for seed in seeds for task in seed]
    job.report(0, _("Fitting {count} models", count=len(flat)))
    fitted = dict(zip(flat, fit_all(flat, design.device, job), strict=True))
    return {variant: [[fitted[task] for task in seed] for seed in seeds] for variant, seeds in tasks.items()}


def _summary(observed: np.ndarray, by_seed: np.ndarray) -> dict[str, object]:
    runs = pd.DataFrame([scores(observed, predicted) for predicted in by_seed])
    deviations = runs.std().fillna(0)
    return {key: value for name in runs for key, value in ((name, runs[name].mean()), (f"{name}_sd", deviations[name]))}


def _attention(models: list[FittedModel], test: Examples, job: Job) -> pd.DataFrame:
    """Mean attention, and how much the test error grows when one input is shuffled among the cycles."""
    samples, observed = test
    count, (phases, width) = len(samples), samples.sequence.shape[1:]
    shuffled = samples.take(np.tile(np.arange(count), phases * width))
    weights, growth = [], []
    for model in models:
        blocks = np.repeat(samples.sequence[None], phases * width, axis=0).reshape(phases * width, count, -1)
        random = np.random.default_rng(model.recipe.seed)
        for cell, block in enumerate(blocks):
            block[:, cell] = random.permutation(block[:, cell])
        errors = (
            model.predict(replace(shuffled, sequence=blocks.reshape(-1, phases, width)), job).reshape(-1, count)
            - observed
        )
        growth.append(np.sqrt((errors**2).mean(axis=1)) - scores(observed, model.predicted_kg_ha)["rmse"])
        weights.append(np.mean(np.asarray(model.attention(samples, job)), axis=0).ravel())
    cells = pd.MultiIndex.from_product([range(1, phases + 1), samples.channels], names=["phase", "variable"])
    return pd.DataFrame(
        {"attention": np.mean(weights, axis=0), "importance_kg_ha": np.mean(growth, axis=0)}, cells
    ).reset_index()


def _illustrations(
    cycles: pd.Series, observed: np.ndarray, by_model: dict[str, np.ndarray], area_ha: float
) -> dict[str, pd.DataFrame]:
    """The paper's Figure 2, its three cases, and its deviation in kilograms over one crop of the whole area."""
    predictions = pd.DataFrame(
        {"cycle": cycles.array, "observed_kg_ha": observed, "predicted_kg_ha": by_model[PROPOSED][0]}
    )
    # Picked by yield alone, so that they cannot flatter the model.
    places = np.argsort(observed, kind="stable")[
        np.round(np.array([0.95, 0.5, 0.05]) * (len(observed) - 1)).astype(int)
    ]
    cases = predictions.iloc[places].assign(case=["high", "medium", "low"])[["case", *predictions]]
    cases["error_pct"] = 100 * (cases["predicted_kg_ha"] / cases["observed_kg_ha"].replace(0, np.nan) - 1).abs()
    planning = [
        {
            "model": name,
            "deviation_kg": np.mean([scores(observed, run)["mape"] for run in runs])
            / 100
            * observed.mean()
            * (area_ha or np.nan),
            "low_case_deviation_kg": np.abs(runs[:, places[-1]] - observed[places[-1]]).mean() * (area_ha or np.nan),
        }
        for name, runs in by_model.items()
    ]
    return {
        "predictions": predictions,
        "cases": cases,
        "planning": pd.DataFrame(planning).sort_values("deviation_kg").round(),
    }
