from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.forecasting.supply import weekly_supply
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.frames import conform
from cropyield_desktop.records.tables import TABLES, WEATHER_VARIABLES
from tests.helpers import DAY, TODAY, forecast


def with_rows(records, table, **columns):
    rows = pd.DataFrame(columns).set_axis([records[table].index.max() + 1 if len(records[table]) else 1])
    return replace(records, **{table: pd.concat([records[table], conform(rows, TABLES[table])])})


def with_another_future(records, as_of, random):
    """Alter, remove and add facts that became known after the date."""
    weather, operations, cycles = records.weather.copy(), records.operations.copy(), records.cycles.copy()
    later = weather["date"] > as_of
    weather.loc[later, list(WEATHER_VARIABLES)] = random.uniform(0, 90, (later.sum(), len(WEATHER_VARIABLES)))
    unknown = ~(cycle_facts(records)["closed_on"] <= as_of)
    cycles.loc[unknown, "yield_kg_ha"] = random.uniform(0, 9e4, unknown.sum())
    ending = unknown & cycles["cycle"].isin(operations["cycle"][operations["operation"] == "harvest"])
    cycles.loc[ending, "outcome"] = random.choice(["harvested", "failed", "abandoned"], ending.sum())
    cycles.loc[unknown, "weighed_on"] = TODAY + 99 * DAY
    moved = operations["date"] > as_of
    operations.loc[moved, "date"] += int(random.integers(1, 9)) * DAY
    operations.loc[moved, "quantity_kg"] = 77.0
    operations = operations[~moved | (random.random(len(moved)) < 0.8)]
    records = replace(records, weather=weather, operations=operations, cycles=cycles)
    growing, soon = cycles["cycle"][unknown].iloc[0], [as_of + DAY]
    records = with_rows(records, "damage", cycle=growing, date=soon, loss_pct=90)
    records = with_rows(
        records, "operations", cycle=growing, operation="planned_harvest", date=as_of + 3 * DAY, known_on=soon
    )
    records = with_rows(
        records, "contracts", buyer="b", crop="bok choy", week_start=as_of, quantity_kg=9e5, known_on=soon
    )
    records = with_rows(records, "weather", station="another", date=soon, temperature_c=5)
    return with_rows(
        records, "weather", station=weather["station"].iloc[0], date=as_of + 2 * DAY, rainfall_mm=300, known_on=soon
    )


@pytest.mark.parametrize("seed", range(4))
def test_changing_what_was_not_yet_known_moves_nothing(demo, empty, seed):
    random = np.random.default_rng(seed)
    as_of, records = TODAY - int(random.integers(60, 900)) * DAY, demo.records()
    # Separate workspaces, so that the second run cannot just reuse the first one's model.
    first = forecast(demo, as_of)
    second = forecast(empty, as_of, records=with_another_future(records, as_of, random))
    assert len(first.cycles)
    pd.testing.assert_frame_equal(first.table(), second.table(), check_exact=True)
    pd.testing.assert_frame_equal(weekly_supply(first), weekly_supply(second), check_exact=True)


def test_a_weather_forecast_is_used_for_its_days_but_never_trained_on(demo):
    before, records = forecast(demo), demo.records()
    for day in range(-3, 6):
        station = records.weather["station"].iloc[0]
        records = with_rows(
            records, "weather", station=station, date=[TODAY + day * DAY], rainfall_mm=150, known_on=TODAY - 5 * DAY
        )
    after = forecast(demo, records=records)
    growing = before.cycles["stage"] == "growing"
    assert after.cycles["yield_kg_ha"][growing].mean() < 0.9 * before.cycles["yield_kg_ha"][growing].mean()
    assert after.cycles["note"][growing].str.contains("weather forecast").all()
    assert after.models["bok choy"].trained.recipe_hash == before.models["bok choy"].trained.recipe_hash
