"""The whole public contract for model authors. See docs/plugins.md.

A plugin is a Python file that subclasses `Model` and registers it:

    @hookimpl
    def register_models(register):
        register(MyModel)
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pluggy

from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.samples.samples import Kind, Samples

__all__ = ["CONTRACT", "Kind", "Model", "Samples", "Setting", "Training", "hookimpl"]

CONTRACT = 1
"""The version of this contract. A plugin that was written for another is set aside."""
hookimpl = pluggy.HookimplMarker("cropyield")
hookspec = pluggy.HookspecMarker("cropyield")


@dataclass(frozen=True)
class Setting:
    """A value that staff may choose. Its type is its default's. Tuning searches its `choices`, or `low` to `high`."""

    name: str
    default: bool | int | float | str
    low: float | None = None
    high: float | None = None
    choices: Sequence[bool | int | float | str] = ()
    tune: bool = True
    """False keeps it out of tuning."""


@dataclass(frozen=True, eq=False)
class Training:
    """The circumstances of one fit."""

    seed: int = 0
    """The same seed must give the same fit."""
    device: str = "cpu"
    """`cuda` only for a model that sets `gpu_from_rows`, and only when a card was found to work."""
    validation: tuple[Samples, np.ndarray] | None = None
    """Later rows and their yields, for drawing a loss curve. Learning from them makes the ranges too narrow."""
    job: Job = UNWATCHED
    """Where `report` sends its news."""

    def report(self, step: int, steps: int, **losses: float) -> None:
        """Call now and then: it moves the progress bar, draws the named losses, and lets Cancel work."""
        if losses:
            self.job.on_losses(step, losses)
        self.job.report(step / steps)


class Model(ABC):
    """A way to learn yields. Set `name`, and write `fit` and `predict`; the rest is optional.

    The first paragraph of a subclass's docstring is shown to users as its summary.
    """

    name: ClassVar[str]
    """Lower case with hyphens. Users type it, and stored models are filed under it."""
    version: ClassVar[str] = "1"
    """Change it whenever the model's answers change, so that stored copies are trained again."""
    contract: ClassVar[int] = CONTRACT
    kinds: ClassVar[Sequence[Kind]] = ("cycles", "regions")
    """The kinds of samples that it can learn from."""
    settings: ClassVar[Sequence[Setting]] = ()
    """What staff may choose. The values in force are in `self.chosen`."""
    gpu_from_rows: ClassVar[int | None] = None
    """The number of training rows from which a GPU is faster. None for a model that never uses one."""

    def __init__(self, chosen: Mapping[str, Any] | None = None) -> None:
        defaults = {setting.name: setting.default for setting in self.settings}
        self.chosen: dict[str, Any] = defaults | dict(chosen or {})

    @abstractmethod
    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        """Learn from the samples, given the yield of each."""

    @abstractmethod
    def predict(self, samples: Samples) -> np.ndarray:
        """One yield in kg/ha for each row."""

    def save(self) -> dict[str, np.ndarray] | None:
        """The fitted state as arrays of numbers or text. A model that returns None is fitted again when needed."""
        return None

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        """Take back what `save` gave, in place of a fit."""
        raise NotImplementedError("A model that implements save must implement load.")

    @classmethod
    def fit_many(cls, fits: Sequence[tuple["Model", Samples, np.ndarray, Training]]) -> None:
        """Fit several copies that differ only in their seed. Override it where that is faster done side by side."""
        for model, samples, yield_kg_ha, training in fits:
            model.fit(samples, yield_kg_ha, training)

    def attention(self, samples: Samples) -> np.ndarray | None:
        """For a model that has it, each row's attention over `samples.sequence`, in the same shape."""
        return None


@hookspec
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Call `register` with each `Model` subclass that the plugin offers."""


@hookspec(firstresult=True)
def read_weather(path: Path) -> pd.DataFrame | None:
    """A file of your station's format as a table with the columns of weather.csv, or None for any other file."""
