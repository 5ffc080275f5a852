import numpy as np
import pandas as pd

from cropyield_desktop.records.known import known_on
from tests.helpers import TODAY, load


def test_weights_add_up_to_a_yield_that_is_known_from_its_weighing(empty):
    load(
        empty,
        plots="plot,station,area_ha\nA,S,0.5",
        cycles="cycle,plot,crop,weighed_on\nc,A,kale,2024-02-12",
        work="cycle,operation,date,quantity_kg\nc,sowing,2024-01-01,\nc,picking,2024-02-01,300\nc,harvest,2024-02-10,700",
    )
    before, on = (known_on(empty.records(), pd.Timestamp(day)).cycles.iloc[0] for day in ("2024-02-11", "2024-02-12"))
    assert (before["weighed_kg"], np.isnan(before["yield_kg_ha"])) == (300, True)
    assert on["yield_kg_ha"] == 2000


def test_a_failed_crop_is_a_zero_and_an_abandoned_one_is_never_learnt_from(empty):
    load(
        empty,
        plots="plot,station\nA,S",
        cycles="cycle,plot,crop,outcome,yield_kg_ha\nlost,A,kale,failed,\nleft,A,kale,abandoned,50",
        work="cycle,operation,date\nlost,sowing,2024-01-01\nleft,sowing,2024-01-01",
    )
    known = known_on(empty.records(), TODAY)
    assert known.finished("kale")[["cycle", "yield_kg_ha"]].to_numpy().tolist() == [["lost", 0]]
    assert known.open_cycles.empty
