import numpy as np
import pytest
from cropyield_plugins.auto.blend import blend_weights
from cropyield_plugins.auto.gaussian_process import TrainingPoints
from cropyield_plugins.auto.mishaps import struck_lately
from cropyield_plugins.auto.size_tuning import Priors, SizeSearch
from scipy.optimize import approx_fprime

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe, fit_here
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.records.known import known_on
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training import validation
from cropyield_desktop.training.scores import ranking
from tests.helpers import forecast
from tests.simulated_farms import cut_to_order, date, records_of, yearly_trial

EVEN = np.array([0.5, 0.5])


def test_the_gradient_of_the_tuning_cost_is_that_of_finite_differences(monkeypatch):
    random = np.random.default_rng(0)
    codes = np.column_stack([random.integers(0, 4, 30), random.integers(4, 7, 30)])
    observed = TrainingPoints(
        inputs=random.normal(size=(30, 3)), codes=codes, years=random.uniform(0, 3, 30), targets=random.normal(size=30)
    )
    priors = Priors(families=np.array([[1, 0], [1, 0], [0, 1]]), deviation=0.8, group_variances=np.array([0.03, 0.15]))
    search = SizeSearch(observed, priors)
    point = random.normal(0, 0.5, search.dimensions)
    _cost, gradient = search.cost(point)
    # Differences this small are lost in single precision.
    monkeypatch.setattr("cropyield_plugins.auto.size_tuning._WORST_CONDITION_IN_SINGLE_PRECISION", 0)
    np.testing.assert_allclose(gradient, approx_fprime(point, lambda at: search.cost(at)[0], 1e-6), atol=1e-2)


def test_the_weights_leave_the_prior_only_as_the_folds_cover_more_months():
    # The two parts' errors are unrelated and the second's are twice as large, so the best weights are 0.8 and 0.2.
    predicted = 100 + np.array([[1, 2], [1, -2], [-1, 2], [-1, -2]])

    def weights(month_count):
        months = np.repeat(np.arange(month_count), 4)
        return blend_weights(np.tile(predicted, (month_count, 1)), np.full(len(months), 100.0), EVEN, months)

    assert weights(0) == pytest.approx(EVEN)
    assert 0.5 < weights(1)[0] < 0.52
    assert 0.65 < weights(2)[0] < 0.75
    assert weights(200) == pytest.approx([0.8, 0.2], abs=0.005)


def test_a_part_that_led_in_one_season_only_gains_no_weight():
    # The second part is far off in the first of three harvest months, and a little ahead in the others.
    errors = np.array([[0, 10], [2, 1], [2, 1]])
    weights = blend_weights(100 + errors, np.full(3, 100.0), EVEN, months=np.arange(3))
    assert weights == pytest.approx(EVEN, abs=0.01)


def test_auto_beats_the_average_and_its_ranges_are_in_order(demo):
    outlook = forecast(demo)
    errors = ranking([outlook.models["bok choy"].trained]).set_index("model")["rmse"]
    assert errors["auto"] < 0.7 * errors["average"]
    assert outlook.cycles.eval("yield_low_kg_ha < yield_kg_ha < yield_high_kg_ha").all()


@pytest.mark.parametrize("count", [1, 10, 30])
def test_auto_copes_with_few_cycles_zero_yields_and_new_plots(examples, count):
    samples = examples.samples
    yields = examples.yield_kg_ha
    few = np.where(np.arange(count) % 5 == 4, 0, yields[:count])
    recipe = Recipe(find_model("auto", "cycles"))
    trained = validation.train(recipe, Examples(samples.take(np.arange(count)), few), "cpu", UNWATCHED)
    predicted = trained.fitted.predict(samples)
    assert 0.4 * few.mean() < predicted.mean() < 1.6 * few.mean()


def errors_after(records, crop, day, model="auto"):
    """The later cycles' keys, with what was `observed` and what the earlier ones `predicted`."""
    examples = CropHistory.of(known_on(records, date(9999)), crop).examples
    later = (examples.samples.keys["end"] > date(day)).to_numpy()
    task = FitTask(Recipe(find_model(model, "cycles")), examples.take(~later), examples.take(later))
    (fitted,) = fit_here([task], "cpu", UNWATCHED)
    return task.held_out.samples.keys.assign(observed=task.held_out.yield_kg_ha, predicted=fitted.predicted_kg_ha)


def test_a_level_that_has_drifted_carries_over_the_new_year():
    records = cut_to_order(seed=0, day_count=790, growth_per_year=0.4)
    of_auto, of_average = (errors_after(records, "onion", 727, model) for model in ("auto", "average"))
    assert of_average["predicted"].sum() / of_average["observed"].sum() < 0.85
    assert of_auto["predicted"].sum() / of_auto["observed"].sum() == pytest.approx(1, abs=0.08)


def test_strong_effects_of_management_are_not_shrunk():
    later = errors_after(yearly_trial(seed=0, years=6), "wheat", 365 * 5)
    yields = later[["observed", "predicted"]]
    within_sites = yields / yields.groupby([later["station"], later["end"]]).transform("mean") - 1
    slope = np.polyfit(within_sites["predicted"], within_sites["observed"], 1)[0]
    assert slope == pytest.approx(1, abs=0.05)


def test_a_storm_that_struck_the_latest_harvests_is_not_taken_for_a_new_level():
    random = np.random.default_rng(0)
    cycles, work = [], []
    for sown in range(0, 340, 5):
        kg_ha = 20000 * random.lognormal(0, 0.08) * (0.35 if sown <= 300 < sown + 35 else 1)
        cycles.append({"cycle": f"c{sown}", "plot": f"p{sown % 50}", "crop": "kale", "yield_kg_ha": kg_ha})
        work += [(f"c{sown}", "sowing", sown, None), (f"c{sown}", "harvest", sown + 35, None)]
    sown_after_it = errors_after(records_of(cycles, work), "kale", 335)
    assert sown_after_it["predicted"].mean() == pytest.approx(20000, rel=0.1)


def test_a_slow_crop_whose_yields_stay_low_has_a_new_level_and_no_mishap():
    cycles = [
        {"cycle": f"c{n}", "plot": f"p{n % 13}", "crop": "leek", "yield_kg_ha": 5000 if n < 50 else 2500}
        for n in range(61)
    ]
    work = [(f"c{n}", name, 10 * n + days, None) for n in range(61) for name, days in (("sowing", 0), ("harvest", 120))]
    examples = CropHistory.of(known_on(records_of(cycles, work), date(800)), "leek").examples
    assert not struck_lately(examples.samples, examples.yield_kg_ha).any()
    first_few = examples.take(np.arange(54))
    assert struck_lately(first_few.samples, first_few.yield_kg_ha).sum() == 4
