"""A simulated panel of farms that come and go, growing the regional paper's six crops."""

import numpy as np
import pandas as pd

_YEARS, _FARMS = 28, 14
# Mean temperature in °C and monthly rain in mm.
_REGIONS = {
    "Plain (simulated)": (14, 70),
    "Hills (simulated)": (12, 90),
    "Coast (simulated)": (16, 55),
    "Valley (simulated)": (13, 80),
}
# Usual kg/ha, the months that decide the yield, its change for each °C in them, and for a doubling of their rain.
_CROPS = {
    "common wheat": (6000, [4, 5, 6], -0.04, 0.05),
    "durum wheat": (4200, [4, 5, 6], -0.03, 0.10),
    "soy": (3300, [7, 8], -0.04, 0.12),
    "hybrid corn": (10500, [6, 7, 8], -0.06, 0.18),
    "common wine grape": (15000, [5, 6, 7, 8], -0.015, 0.06),
    "quality wine grape": (10000, [5, 6, 7, 8], 0.01, -0.04),
}


def simulate_farm_panel(last_year: int, seed: int = 2) -> dict[str, pd.DataFrame]:
    random, years, months = (
        np.random.default_rng(seed),
        np.arange(last_year - _YEARS + 1, last_year + 1),
        np.arange(1, 13),
    )
    weather, yields = [], []
    shared_c = random.normal(0, 1.0, (_YEARS, 12))
    for region, (mean_c, mean_mm) in _REGIONS.items():
        warm_c, wet = shared_c + random.normal(0, 0.7, shared_c.shape), random.gamma(4, 0.25, shared_c.shape)
        columns = {
            "temperature_c": mean_c - 10 * np.cos((months - 1) * np.pi / 6) + warm_c,
            "rainfall_mm": mean_mm * wet,
        }
        cells = pd.MultiIndex.from_product([[region], years, months], names=["region", "year", "month"])
        weather.append(
            pd.DataFrame({name: values.ravel().round(1) for name, values in columns.items()}, cells).reset_index()
        )
        for crop, (usual_kg_ha, season, per_c, per_doubling) in _CROPS.items():
            heat, rain = (values[:, np.array(season) - 1].mean(axis=1) for values in (warm_c, wet))
            common = 0.008 * (years - last_year) + per_c * heat + random.normal(0, 0.025, _YEARS)
            for number in range(1, _FARMS + 1):
                joined, irrigated_pct = random.integers(-8, _YEARS), random.choice([0, 0, 40, 100])
                watered = per_doubling * np.log2(rain) * (1 - irrigated_pct / 130) + irrigated_pct / 1000
                grown = (
                    usual_kg_ha * random.lognormal(0, 0.15) * np.exp(common + watered + random.normal(0, 0.06, _YEARS))
                )
                farm = {
                    "region": region,
                    "crop": crop,
                    "farm": f"F{number:02}",
                    "year": years,
                    "yield_kg_ha": grown.round(),
                }
                rows = pd.DataFrame(farm).assign(
                    area_ha=round(random.uniform(2, 40), 1),
                    irrigated_pct=irrigated_pct,
                    irrigation_class="sprinkler" if irrigated_pct else "rainfed",
                )
                yields.append(rows if number <= 2 else rows[max(0, joined) : joined + random.integers(9, 18)])
    return {"yields": pd.concat(yields, ignore_index=True), "monthly_weather": pd.concat(weather, ignore_index=True)}
