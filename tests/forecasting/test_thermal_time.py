import numpy as np

from cropyield_desktop.forecasting.thermal_time import DegreeDays, ThermalClock


def test_a_day_adds_its_warmth_between_base_and_ceiling_and_never_nothing():
    temperatures_c = np.array([[[-3.0], [15.0], [40.0]]])
    rates = DegreeDays(base_c=5, ceiling_c=30).daily_rates(temperatures_c, ("temperature_c",))
    assert rates.tolist() == [[1, 10, 25]]


def test_the_same_thermal_time_passes_sooner_in_a_warmer_series_and_never_beyond_its_end():
    clock = ThermalClock(np.array([[10.0] * 8, [20.0] * 8]), first_day=100)
    cool_and_warm = np.array([0, 1])
    start = clock.time_at(cool_and_warm, 101)
    assert clock.day_at(cool_and_warm, start + 40).tolist() == [105, 103]
    assert clock.day_at(cool_and_warm, start + 100).tolist() == [107, 106]
