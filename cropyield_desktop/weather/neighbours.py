"""Which stations are near enough to stand in for one another, and how their weather usually differs."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import Records

# The limits in this file are judgements.
# A station this near, or without coordinates one whose anomalies correlate this well, has much the same weather.
MAX_DISTANCE_KM = 80.0
MIN_CORRELATION = 0.8
# Over fewer days in common, two stations may correlate by chance.
_MIN_DAYS_FOR_CORRELATION = 60
# A gap that the three best neighbours all share is seldom closed by a fourth.
_MAX_NEIGHBOURS = 3
# The mean radius.
_EARTH_RADIUS_KM = 6371.0
# Keeps a series that never varies from dividing by zero.
_TINY = 1e-12

# These cannot be negative, so places differ in them by a factor. In the others they differ by an offset.
PROPORTIONAL_VARIABLES = ("rainfall_mm", "radiation_mj_m2", "wind_speed_m_s")
# An offset shows within a month. A factor takes a year, since a few storms decide a sum of rain.
_MIN_DAYS_FOR_OFFSET = 30
_MIN_DAYS_FOR_FACTOR = 365
# A larger factor is more likely an accident of a dry record than a difference of climate.
_MAX_FACTOR = 2


def nearby_stations(records: Records, stations: pd.Index, anomalies: np.ndarray) -> list[list[int]]:
    """For each station, the positions of those that can stand in for it, best first.

    They go by distance where both have coordinates, and otherwise by how alike their `anomalies` are, which are
    station × day × variable.
    """
    # Both measures run from 0 for the same place to 1 at the limit.
    by_distance = _distances_km(records, stations) / MAX_DISTANCE_KM
    by_correlation = (1 - _correlations(anomalies.reshape(len(stations), -1))) / (1 - MIN_CORRELATION)
    remoteness = np.where(np.isnan(by_distance), by_correlation, by_distance)
    np.fill_diagonal(remoteness, np.nan)

    nearby = []
    for from_station in remoteness:
        nearest = np.argsort(from_station)[:_MAX_NEIGHBOURS]
        nearby.append([int(other) for other in nearest if from_station[other] <= 1])
    if "" in stations:
        # Plots that name no station follow the stations with the fullest records.
        fullest_first = np.argsort(np.isnan(anomalies).sum(axis=(1, 2)), kind="stable")
        named = [int(other) for other in fullest_first if stations[other]]
        nearby[stations.get_loc("")] = named[:_MAX_NEIGHBOURS]
    return nearby


def less_usual_difference(neighbour: np.ndarray, own: np.ndarray, variables: tuple[str, ...]) -> np.ndarray:
    """Day × variable: a neighbour's weather, less its usual difference from the station's own on the same days."""
    in_common = ~np.isnan(neighbour + own)
    common_days = in_common.sum(axis=0)
    own_sum = own.sum(axis=0, where=in_common)
    neighbour_sum = neighbour.sum(axis=0, where=in_common)

    factor = np.where(common_days >= _MIN_DAYS_FOR_FACTOR, limited_factor(own_sum, np.abs(neighbour_sum)), 1)
    mean_difference = (own_sum - neighbour_sum) / np.maximum(common_days, 1)
    offset = np.where(common_days >= _MIN_DAYS_FOR_OFFSET, mean_difference, 0)
    adjusted = np.where(np.isin(variables, PROPORTIONAL_VARIABLES), neighbour * factor, neighbour + offset)
    is_humidity = np.array(variables, str) == "humidity_pct"
    return np.where(is_humidity, adjusted.clip(0, 100), adjusted)


def limited_factor(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """The factor that turns an amount there into one here. Adding 1 to both keeps it sane where they are near zero."""
    return ((here + 1) / (there + 1)).clip(1 / _MAX_FACTOR, _MAX_FACTOR)


def _distances_km(records: Records, stations: pd.Index) -> np.ndarray:
    """Station × station, along the great circle. A station without coordinates lies amid its plots, or gives NaN."""
    columns = ["latitude", "longitude"]
    of_stations = records.stations.set_index("station")[columns].reindex(stations)
    of_plots = records.plots.groupby("station")[columns].mean().reindex(stations)
    latitude, longitude = np.radians(of_stations.fillna(of_plots).to_numpy().T)
    # The spherical law of cosines.
    cosine = np.outer(np.sin(latitude), np.sin(latitude))
    cosine += np.outer(np.cos(latitude), np.cos(latitude)) * np.cos(longitude[:, None] - longitude)
    return _EARTH_RADIUS_KM * np.arccos(cosine.clip(-1, 1))


def _correlations(anomalies: np.ndarray) -> np.ndarray:
    """Station × station, from station × day, over the days that both have. NaN where those are too few."""
    measured = (~np.isnan(anomalies)).astype(float)
    zero_in_gaps = np.nan_to_num(anomalies)
    products = zero_in_gaps @ zero_in_gaps.T
    squares = zero_in_gaps**2 @ measured.T
    correlations = products / np.sqrt(np.maximum(squares * squares.T, _TINY))
    common_days = measured @ measured.T
    return np.where(common_days >= _MIN_DAYS_FOR_CORRELATION, correlations, np.nan)
