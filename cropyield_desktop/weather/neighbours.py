"""Which stations are near enough to stand in for one another."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import Records

MAX_DISTANCE_KM = 80.0
MIN_CORRELATION = 0.8
_MIN_SHARED_DAYS = 60
_MOST = 3
_EARTH_RADIUS_KM = 6371.0


def nearby_stations(records: Records, stations: pd.Index, anomalies: np.ndarray) -> list[list[int]]:
    """By distance where both have coordinates, and otherwise by how alike their daily anomalies are."""
    distance_km = _distances_km(records, stations)
    # Both measures run from 0 for the same place to 1 at the limit.
    unlike = (1 - _correlations(anomalies.reshape(len(stations), -1))) / (1 - MIN_CORRELATION)
    remoteness = np.where(np.isnan(distance_km), unlike, distance_km / MAX_DISTANCE_KM)
    np.fill_diagonal(remoteness, np.nan)
    nearby = [[int(other) for other in np.argsort(row)[:_MOST] if row[other] <= 1] for row in remoteness]
    if "" in stations:
        # Plots that name no station follow the station with the fullest record.
        fullest = np.argsort(np.isnan(anomalies).sum(axis=(1, 2)), kind="stable")
        nearby[stations.get_loc("")] = [int(other) for other in fullest if stations[other]][:_MOST]
    return nearby


def _distances_km(records: Records, stations: pd.Index) -> np.ndarray:
    place = ["latitude", "longitude"]
    of_plots = records.plots.groupby("station")[place].mean().reindex(stations)
    latitude, longitude = np.radians(
        records.stations.set_index("station")[place].reindex(stations).fillna(of_plots).to_numpy().T
    )
    cosine = np.outer(np.sin(latitude), np.sin(latitude))
    cosine += np.outer(np.cos(latitude), np.cos(latitude)) * np.cos(longitude[:, None] - longitude)
    return _EARTH_RADIUS_KM * np.arccos(cosine.clip(-1, 1))


def _correlations(anomalies: np.ndarray) -> np.ndarray:
    there, filled = (~np.isnan(anomalies)).astype(float), np.nan_to_num(anomalies)
    squares = filled**2 @ there.T
    correlation = filled @ filled.T / np.sqrt(np.maximum(squares * squares.T, 1e-12))
    return np.where(there @ there.T >= _MIN_SHARED_DAYS, correlation, np.nan)
