"""The check that every model must pass: it learns an easy problem, repeats itself, and survives being stored."""

import io

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Kind
from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe, fit_here
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.panel import make_panel
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import Examples, Samples, join_samples

_CYCLES, _REGIONS, _YEARS = 240, 16, range(2000, 2020)
# Of the error of always giving the mean.
_MAX_ERROR_SHARE = 0.7


def check_model(model: ModelInfo, job: Job) -> None:
    """Raises a refusal that says what is wrong. It runs the model's code in this process."""
    for kind in model.kinds:
        samples, yield_kg_ha = _easy_problem(kind)
        earlier, later = (Examples(samples, yield_kg_ha).take(part) for part in samples.forward_folds()[-1])
        first, again = (fit_here([FitTask(Recipe(model), earlier, later)], "cpu", job)[0] for _run in range(2))
        predicted = first.predicted_kg_ha
        if np.sqrt(np.mean((predicted - later[1]) ** 2)) > _MAX_ERROR_SHARE * later[1].std():
            raise Refusal(_("{name} did not learn an easy problem", name=model.name))
        if not np.allclose(predicted, again.predicted_kg_ha, rtol=1e-5):
            raise Refusal(_("{name} gave different answers for the same seed. Pass training.seed on", name=model.name))
        reopened = FittedModel(first.recipe, first.encoding, _stored(first.state), first.rows)
        # Backwards and fewer, since the product asks for rows in any order and number.
        some = np.arange(len(predicted))[::-2]
        if not np.allclose(predicted[some], reopened.predict(later[0].take(some), job), rtol=1e-4):
            raise Refusal(
                _(
                    "{name} gave different answers after it was stored and reopened, or for rows in another order",
                    name=model.name,
                )
            )


def _stored(state: dict[str, np.ndarray] | None) -> dict[str, np.ndarray] | None:
    if state is None:
        return None
    np.savez(file := io.BytesIO(), allow_pickle=False, **state)
    return dict(np.load(io.BytesIO(file.getvalue())))


def _easy_problem(kind: Kind) -> tuple[Samples, np.ndarray]:
    random = np.random.default_rng(0)
    if kind == "cycles":
        bounds = 6 * np.arange(_CYCLES)[:, None] + 8 * np.arange(5)
        warmth = np.sin(np.arange(bounds.max() + 1) * 2 * np.pi / 365.25)[:, None]
        daily = [22, 5, 75, 15, 2, 1010] + warmth * [7, 2, 5, 5, 0, -5] + random.uniform(-1, 1, (len(warmth), 6))
        names = pd.Series(np.arange(_CYCLES)).astype("str")
        cycles = pd.DataFrame({"cycle": names, "plot": names.str[-1], "crop": "easy", "station": "here"})
        seasons = Seasons(
            cycles,
            bounds + 18_000,
            np.zeros(_CYCLES, int),
            daily[None],
            np.zeros_like(daily[None]),
            18_000,
            PAPER_VARIABLES,
        )
        samples = cycle_samples(seasons, pd.DataFrame({"variety": random.choice(["a", "b"], _CYCLES)}))
        return samples, 50_000 - 1000 * samples.table["temperature_c_season"].to_numpy() + random.normal(
            0, 200, _CYCLES
        )
    weather = pd.MultiIndex.from_product(
        [[f"R{n:02}" for n in range(_REGIONS)], _YEARS, range(1, 13)], names=["region", "year", "month"]
    ).to_frame(index=False)
    weather = weather.assign(
        temperature_c=random.normal(15, 1, len(weather)), rainfall_mm=random.gamma(9, 8, len(weather))
    )
    july = weather[weather["month"] == 7]
    levels = np.repeat(np.linspace(3000, 9000, _REGIONS), len(_YEARS))
    series = july[["region", "year"]].assign(
        crop="easy", area_ha=100.0, irrigated_pct=np.nan, yield_kg_ha=levels * (1.45 - 0.03 * july["temperature_c"])
    )
    panel = make_panel(series, weather, _YEARS.stop, 12, _YEARS.stop)
    samples = join_samples([region_samples(panel, np.arange(_REGIONS), year, 12) for year in _YEARS[1:]])
    return samples, panel.yields_kg_ha[:, np.array(_YEARS[1:]) - panel.first_year].T.ravel()
