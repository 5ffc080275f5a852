from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.records.known import known_on
from tests.helpers import TODAY


def test_attributes_that_come_from_the_harvest_are_kept_from_models(demo):
    records = demo.records()
    yields, noise = records.cycles["yield_kg_ha"], np.random.default_rng(0).random(len(records.cycles))
    cycles = records.cycles.assign(
        n_rate=noise,
        marked=noise,
        price=np.where(yields.notna(), noise, np.nan),
        tonnes=(yields / 1000).fillna(0),
        grade=np.where(yields > 30_000, "A", "B"),
    )
    marks = pd.DataFrame({"attribute": ["marked"], "known": "after_harvest", "crop": None})
    assert list(known_on(replace(records, cycles=cycles, attributes=marks), TODAY).attributes) == ["n_rate"]
