"""Simulated farms that are untidy in the ways real ones are. Each is a `Records`, and the same for the same seed."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import Records
from tests.helpers import load

START = pd.Timestamp("2022-01-03")


def date(day):
    return START + pd.Timedelta(days=int(day))


def records_of(cycles, operations, weather=None, area_ha=0.1):
    """From rows of `cycles` as dicts, and of operations as (cycle, operation, day, kg)."""
    cycles = pd.DataFrame(cycles)
    operations = pd.DataFrame(operations, columns=["cycle", "operation", "date", "quantity_kg"])
    operations["date"] = START + pd.to_timedelta(operations["date"].astype(int), "D")
    stations = cycles.get("station", pd.Series("S", cycles.index))
    plots = pd.DataFrame({"plot": cycles["plot"], "station": stations, "area_ha": area_ha}).drop_duplicates("plot")
    return Records.of(
        stations=pd.DataFrame({"station": stations.unique()}),
        crops=pd.DataFrame({"crop": cycles["crop"].unique()}),
        plots=plots,
        cycles=cycles,
        operations=operations,
        weather=pd.DataFrame() if weather is None else weather,
    )


def cuts(cycle, days, weights_kg):
    names = ["picking"] * (len(days) - 1) + ["harvest"]
    return [(cycle, name, day, round(kg, 1)) for name, day, kg in zip(names, days, weights_kg, strict=True)]


def cut_to_order(seed, day_count=730, growth_per_year=0.25):
    """Beds that ripen faster in summer, and are cut oldest first for an order that changes slowly."""
    random = np.random.default_rng(seed)
    cycles, operations, standing = [], [], []
    demand = 0.0
    owed_kg = 0.0
    for day in range(day_count):
        level = 1 + growth_per_year * day / 365
        if random.random() < 0.7:
            name = f"c{day}"
            ripe = day + 60 + 12 * np.cos(2 * np.pi * day / 365) + random.normal(0, 6)
            cycles.append({"cycle": name, "plot": f"bed{len(cycles) % 70}", "crop": "onion"})
            operations.append((name, "transplanting", day, None))
            standing.append([ripe, name, 150 * level * random.lognormal(0, 0.15)])
        standing.sort()
        ready = sum(bed[0] <= day for bed in standing)
        demand = 0.98 * demand + random.normal(0, 0.03)
        if day % 7 < 5 and ready:
            owed_kg += 147 * level * np.exp(demand + 0.3 * np.log(ready / 8)) * random.lognormal(-0.1, 0.45)
        while owed_kg > 40 and standing and standing[0][0] <= day:
            _ripe, name, left_kg = standing[0]
            taken_kg = left_kg if left_kg < 1.5 * owed_kg else owed_kg
            operations.append((name, "harvest" if taken_kg == left_kg else "picking", day, round(taken_kg)))
            owed_kg -= taken_kg
            standing[0][2] -= taken_kg
            if taken_kg == left_kg:
                standing.pop(0)
    return records_of(cycles, operations, area_ha=0.005)


def market_garden(seed, years=3, crops=(("bean", 52, 22, 5), ("squash", 50, 45, 3), ("tomato", 85, 55, 2))):
    """A few plantings a year of each (crop, days to first cut, days of picking, plantings), picked twice a week."""
    random = np.random.default_rng(seed)
    cycles, operations = [], []
    for crop, first_days, picking_days, count in crops:
        for year in range(years):
            for planting in range(count):
                name = f"{crop}{year}-{planting}"
                sown = 365 * year + 110 + 20 * planting + random.integers(-6, 7)
                first = sown + first_days + random.normal(0, 6)
                days = np.unique(np.arange(first, first + picking_days * random.lognormal(0, 0.35), 3.5).astype(int))
                days = days[(random.random(len(days)) < 0.8) | (days == days[0])]
                shape = np.sin(np.pi * (np.arange(len(days)) + 0.7) / (len(days) + 1)) * random.gamma(3, 1, len(days))
                cycles.append({"cycle": name, "plot": f"p{random.integers(12)}", "crop": crop})
                operations += [
                    (name, "sowing", sown, None),
                    *cuts(name, days, 400 * random.lognormal(0, 0.6) * shape / shape.sum()),
                ]
    return records_of(cycles, operations)


def yearly_trial(seed, years=8, station_count=4, variety_count=4):
    """Wheat at several sites, with three rates of nitrogen. A site harvests on one day, by the calendar."""
    random = np.random.default_rng(seed)
    harvest_days = 575 + random.normal(0, 8, station_count)
    site_levels = random.lognormal(0, 0.1, station_count)
    variety_levels = random.lognormal(0, 0.08, variety_count)
    cycles, operations = [], []
    for year in range(years):
        year_level, year_delay = random.lognormal(0, 0.08), random.normal(0, 4)
        for site in range(station_count):
            sown = 365 * year + 285 + random.integers(-15, 16)
            cut = 365 * year + harvest_days[site] + year_delay + random.normal(0, 4)
            level = 6000 * year_level * site_levels[site] * random.lognormal(0, 0.12)
            for variety in range(variety_count):
                for dressings in (1, 2, 3):
                    plot = f"s{site} v{variety} n{dressings}"
                    name = f"{year} {plot}"
                    kg_ha = level * variety_levels[variety] * (0.4 + 0.3 * dressings) * random.lognormal(0, 0.04)
                    facts = {"station": f"s{site}", "variety": f"v{variety}", "nitrogen": 60.0 * dressings}
                    cycles.append({"cycle": name, "plot": plot, "crop": "wheat", "yield_kg_ha": kg_ha, **facts})
                    operations += [(name, "sowing", sown, None), (name, "harvest", cut, None)]
                    operations += [(name, f"dressing {n}", 365 * year + 430 + 30 * n, None) for n in range(dressings)]
    return records_of(cycles, operations, area_ha=1.0)


def picked_weekly(weights_now_kg, past_years=3, plot_count=2, cut_count=10):
    """Plots that give 30 kg a week from day 45, and are being picked again. Returns the records and the day."""
    cycles, operations = [], []
    for year in range(past_years + 1):
        for plot in range(plot_count):
            name = f"p{plot}-{year}"
            days = 364 * year + 45 + 7 * np.arange(cut_count)
            cycles.append({"cycle": name, "plot": f"p{plot}", "crop": "cucumber"})
            operations.append((name, "transplanting", 364 * year, None))
            if year < past_years:
                operations += cuts(name, days, np.full(cut_count, 30.0))
            else:
                operations += [(name, "picking", day, kg) for day, kg in zip(days, weights_now_kg, strict=False)]
    return records_of(cycles, operations), date(364 * past_years + 45 + 7 * (len(weights_now_kg) - 1) + 2)


def mixed_farm(seed, plot_deviation, new_cycles=4):
    """Two crops with a long history on 12 plots, and a new one that is now growing on all of them.

    Returns the records and each plot's true yield of the new crop.
    """
    random = np.random.default_rng(seed)
    plot_levels = random.lognormal(0, plot_deviation, 12)
    cycles, operations = [], []

    def add(crop, plot, sown, kg_ha):
        name = f"{crop}{len(cycles)}"
        cycles.append({"cycle": name, "plot": f"p{plot}", "crop": crop, "yield_kg_ha": kg_ha})
        operations.append((name, "sowing", sown, None))
        if kg_ha is not None:
            operations.append((name, "harvest", sown + 40, None))

    for turn in range(6):
        for plot, level in enumerate(plot_levels):
            crop, usual_kg_ha = [("kale", 20000), ("choy", 9000)][turn % 2]
            add(crop, plot, 50 * turn + 3 * plot, usual_kg_ha * level * random.lognormal(0, 0.08))
    for plot in range(new_cycles):
        add("chard", plot, 340, 5000 * plot_levels[plot] * random.lognormal(0, 0.08))
    for plot in range(12):
        add("chard", plot, 390, None)
    return records_of(cycles, operations), pd.Series(5000 * plot_levels, [f"p{plot}" for plot in range(12)])


def save(records, workspace):
    """Import the records, as a user would."""
    tables = {name: records[name].dropna(axis="columns", how="all") for name in ("plots", "cycles", "operations")}
    load(workspace, **{name: table.to_csv(index=False) for name, table in tables.items()})
