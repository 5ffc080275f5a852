"""All that was learnt about one crop: its phases, its pace, its yields and the errors to expect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cropyield_desktop.forecasting.pace import Pace
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, crop_calendar
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.cycles import Seasons, cycle_samples, finished_seasons
from cropyield_desktop.samples.samples import Examples, Samples
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.ranges import ErrorSpread
from cropyield_desktop.training.stored import trained_model
from cropyield_desktop.training.validation import ValidatedModel


@dataclass(frozen=True, eq=False)
class CropHistory:
    crop: str
    calendar: PhaseCalendar
    past: Seasons | None
    examples: Examples | None

    @classmethod
    def of(cls, known: Known, crop: str) -> "CropHistory":
        calendar = crop_calendar(known, crop)
        past = finished_seasons(known, crop, calendar)
        if past is None:
            return cls(crop, calendar, None, None)
        # Attributes of cycles not yet finished must not decide what counts as a number, or which columns exist.
        attributes = known.attributes.loc[past.cycles.index].dropna(axis="columns", how="all")
        return cls(
            crop, calendar, past, Examples(cycle_samples(past, attributes), past.cycles["yield_kg_ha"].to_numpy())
        )


@dataclass(frozen=True, eq=False)
class CropModel:
    history: CropHistory
    trained: ValidatedModel | None
    typed_yield_kg_ha: float
    """What the user expects of a crop that has no history."""

    @cached_property
    def pace(self) -> Pace:
        return Pace.learn(self.history.past, self.history.calendar)

    @cached_property
    def errors(self) -> ErrorSpread:
        return ErrorSpread.learn(self.trained.validation) if self.trained else ErrorSpread.unknown()

    def predict(self, samples: Samples, job: Job) -> np.ndarray:
        return (
            self.trained.fitted.predict(samples, job) if self.trained else np.full(len(samples), self.typed_yield_kg_ha)
        )


def crop_models(
    workspace: Workspace,
    known: Known,
    choice: ModelChoice,
    job: Job,
    *,
    again: bool = False,
    crops: list[str] | None = None,
) -> dict[str, CropModel]:
    """A model for each of the crops, by default those with something to forecast. `again` ignores stored ones."""
    crops = sorted(known.open_cycles["crop"].unique()) if crops is None else crops
    typed = known.records.crops.set_index("crop")["expected_yield_kg_ha"]
    models = {}
    for index, crop in enumerate(crops):
        history, stage = CropHistory.of(known, crop), job.step(index, len(crops))
        trained = history.examples and trained_model(
            workspace, crop, choice.recipe(crop), history.examples, choice.device, stage, again=again
        )
        models[crop] = CropModel(history, trained, typed[crop])
    return models
