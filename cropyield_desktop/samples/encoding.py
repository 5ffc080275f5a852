"""Fixing the columns that a model sees to those of its training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.samples.samples import Samples

# Judgements. Free text would otherwise give a column for each row, and a rare label can only be memorised.
_MAX_LEVELS = 50
_MIN_ROWS_PER_LEVEL = 3


@dataclass(frozen=True)
class Encoding:
    """The columns of the training rows. It is stored with a model, field by field."""

    medians: dict[str, float]
    """For each column of numbers that had any."""
    levels: dict[str, list[str]]
    """For each label that varied, its common values."""
    channels: list[str]

    @classmethod
    def learn(cls, samples: Samples) -> "Encoding":
        """The encoding of these training rows."""
        levels = {}
        for name in samples.labels:
            counts = samples.labels[name].value_counts().sort_index()
            if len(counts) > 1:
                levels[name] = sorted(counts[counts >= _MIN_ROWS_PER_LEVEL].nlargest(_MAX_LEVELS).index)
        medians = samples.table.dropna(axis="columns", how="all").median().to_dict()
        return cls(medians=medians, levels=levels, channels=list(samples.channels))

    def apply(self, samples: Samples) -> Samples:
        """The samples with the training rows' columns and channels, and no NaN."""
        labels = samples.labels.reindex(columns=list(self.levels), fill_value="")
        blocks = [self._numbers(samples.table)]
        names = list(self.medians)
        for name, levels in self.levels.items():
            blocks.append(_one_hot(labels[name], levels))
            names += [f"{name}={level}" for level in levels]
        return replace(
            samples,
            table=pd.DataFrame(np.hstack(blocks), columns=names),
            labels=labels,
            sequence=self._sequence(samples),
            channels=tuple(self.channels),
            attributes=tuple(name for name in samples.attributes if name in self.medians),
        )

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        """Row × column, with the training median for an unknown number."""
        numbers = table.reindex(columns=list(self.medians)).to_numpy(float)
        return np.where(np.isnan(numbers), list(self.medians.values()), numbers)

    def _sequence(self, samples: Samples) -> np.ndarray:
        """Row × step × channel, with zeros for a channel that the samples lack."""
        positions = pd.Index(samples.channels, dtype="str").get_indexer(self.channels)
        return np.where(positions >= 0, samples.sequence[..., positions], 0)


def _one_hot(values: pd.Series, levels: list[str]) -> np.ndarray:
    """Row × level: whether the row has that value."""
    return pd.Index(levels).get_indexer(values)[:, None] == np.arange(len(levels))
