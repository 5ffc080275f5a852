"""Fixing the columns that a model sees to those of its training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.samples.samples import Samples

_MAX_LEVELS = 50
_MIN_LEVEL_ROWS = 3


@dataclass(frozen=True)
class Encoding:
    medians: dict[str, float]
    levels: dict[str, list[str]]
    channels: list[str]

    @classmethod
    def learn(cls, samples: Samples) -> "Encoding":
        counts = {name: samples.labels[name].value_counts().sort_index() for name in samples.labels}
        return cls(
            samples.table.dropna(axis="columns", how="all").median().to_dict(),
            {
                name: sorted(count[count >= _MIN_LEVEL_ROWS].nlargest(_MAX_LEVELS).index)
                for name, count in counts.items()
                if len(count) > 1
            },
            list(samples.channels),
        )

    def apply(self, samples: Samples) -> Samples:
        """An unknown number becomes the training median, and each common label gets a column of its own."""
        numbers = samples.table.reindex(columns=list(self.medians)).to_numpy(float)
        blocks = [np.where(np.isnan(numbers), list(self.medians.values()), numbers)]
        labels = samples.labels.reindex(columns=list(self.levels), fill_value="")
        blocks += [
            pd.Index(levels).get_indexer(labels[name])[:, None] == np.arange(len(levels))
            for name, levels in self.levels.items()
        ]
        names = [*self.medians, *(f"{name}={level}" for name, levels in self.levels.items() for level in levels)]
        places = pd.Index(samples.channels, dtype="str").get_indexer(self.channels)
        return replace(
            samples,
            table=pd.DataFrame(np.hstack(blocks), columns=names),
            labels=labels,
            sequence=np.where(places >= 0, samples.sequence[..., places], 0),
            channels=tuple(self.channels),
            attributes=tuple(name for name in samples.attributes if name in self.medians),
        )
