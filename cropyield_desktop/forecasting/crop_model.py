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
    """What there is to learn a crop from."""

    crop: str
    calendar: PhaseCalendar
    past: Seasons | None
    """The seasons of its finished cycles. None if there is none."""
    examples: Examples | None
    """The same seasons as model input, with their yields."""

    @classmethod
    def of(cls, known: Known, crop: str) -> "CropHistory":
        """The crop's history as it was known."""
        calendar = crop_calendar(known, crop)
        past = finished_seasons(known, crop, calendar)
        if past is None:
            return cls(crop, calendar, past=None, examples=None)
        # Attributes of cycles not yet finished must not decide what counts as a number, or which columns exist.
        attributes = known.attributes.loc[past.cycles.index].dropna(axis="columns", how="all")
        examples = Examples(cycle_samples(past, attributes), past.cycles["yield_kg_ha"].to_numpy())
        return cls(crop, calendar, past=past, examples=examples)


@dataclass(frozen=True, eq=False)
class CropModel:
    """All that it takes to forecast a crop's yields and dates, with their ranges."""

    history: CropHistory
    trained: ValidatedModel | None
    """The model of its yields. None if it has no history."""
    typed_yield_kg_ha: float
    """What the user expects of a crop that has no history. NaN if nothing was typed."""

    @classmethod
    def of(cls, known: Known, history: CropHistory, trained: ValidatedModel | None) -> "CropModel":
        """The crop's model, with whatever yield was typed for it."""
        typed_yields_kg_ha = known.records.crops.set_index("crop")["expected_yield_kg_ha"]
        return cls(history, trained, typed_yields_kg_ha[history.crop])

    @cached_property
    def pace(self) -> Pace:
        """When its operations come. It is learnt when first needed, and not stored."""
        return Pace.learn(self.history.past, self.history.calendar)

    @cached_property
    def errors(self) -> ErrorSpread:
        """How wrong its yields tend to be."""
        if self.trained is None:
            return ErrorSpread.unknown()
        return ErrorSpread.learn(self.trained.validation)

    def predict(self, samples: Samples, job: Job) -> np.ndarray:
        """Each sample's yield in kg/ha, which is the typed one for a crop with no history."""
        if self.trained is None:
            return np.full(len(samples), self.typed_yield_kg_ha)
        return self.trained.fitted.predict(samples, job)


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
    if crops is None:
        crops = sorted(known.open_cycles["crop"].unique())
    models = {}
    for index, crop in enumerate(crops):
        history = CropHistory.of(known, crop)
        trained = None
        if history.examples is not None:
            step = job.step(index, len(crops))
            recipe = choice.recipe(crop)
            trained = trained_model(workspace, crop, recipe, history.examples, choice.device, step, again=again)
        models[crop] = CropModel.of(known, history, trained)
    return models
