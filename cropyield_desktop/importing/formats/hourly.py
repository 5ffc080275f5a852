"""Readings through the day made daily, without passing part of a day off as the whole."""

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import _

_DAY = pd.Timedelta(days=1)
_MIN_SHARE_FOR_MEAN = 0.9
_DAYLIGHT_HOURS = (4, 21)


def daily_from_readings(
    rows: pd.DataFrame, hour_ending: bool, sums_look_back: bool, radiation_is_power: bool, notes: list[str]
) -> pd.DataFrame:
    """Where a reading is for the time before its stamp, the one at midnight closes the day before."""
    rows = rows.sort_values(["station", "date"], kind="stable").drop_duplicates(["station", "date"])
    gaps = rows.groupby("station")["date"].diff().dropna()
    if len(gaps) and gaps.median() > _DAY / 2:
        # One reading a day, with the time at which it was taken.
        return rows.assign(date=rows["date"].dt.normalize())
    step = gaps.mode().iloc[0] if len(gaps) else pd.Timedelta(hours=1)
    stamps = rows["date"].dt.round(step) if (rows["date"].dt.minute == 59).any() else rows["date"]
    hour_ending |= (
        stamps.iloc[0] - stamps.iloc[0].normalize() == step and stamps.iloc[-1] == stamps.iloc[-1].normalize()
    )
    days_before = (stamps - pd.Timedelta(seconds=1)).dt.normalize()
    days = days_before if hour_ending else stamps.dt.normalize()
    if "temperature_c" in rows:
        rows = rows.assign(
            **{name: rows.get(name, rows["temperature_c"]) for name in ("temperature_min_c", "temperature_max_c")}
        )
    columns = {}
    for name in rows.columns.intersection(WEATHER_VARIABLES):
        values, summed = rows[name], name in ("rainfall_mm", "radiation_mj_m2")
        by = [rows["station"], (days_before if summed and sums_look_back else days).rename("date")]
        share = values.groupby(by).count() * (step / _DAY)
        if name == "radiation_mj_m2":
            # Stations often leave the night blank.
            light = stamps.dt.hour.between(*_DAYLIGHT_HOURS, inclusive="left")
            blank_night = values.isna() & ((stamps.dt.hour <= 6) | (stamps.dt.hour >= 19))
            share = (light & (values.notna() | blank_night)).groupby(by).sum() * (
                step / pd.Timedelta(hours=_DAYLIGHT_HOURS[1] - _DAYLIGHT_HOURS[0])
            )
            values = values * (step / _DAY if radiation_is_power else 1)
        how = "sum" if summed else {"temperature_min_c": "min", "temperature_max_c": "max"}.get(name, "mean")
        whole = (share >= (0.999 if summed else _MIN_SHARE_FOR_MEAN)) & (values.groupby(by).count() > 0)
        columns[name] = values.groupby(by).agg(how).where(whole).round(4)
    daily = pd.DataFrame(columns)
    firsts = rows.filter([ORIGIN, "known_on"]).groupby([rows["station"], days.rename("date")]).first()
    daily = firsts.join(daily)
    present = [name for name in columns if daily[name].notna().any()]
    notes.append(_("Readings through the day were made daily."))
    if partial := int(daily[present].isna().any(axis="columns").sum()):
        notes.append(_("Days with too few readings for some value, which was left empty: {count}.", count=partial))
    return daily.dropna(subset=list(columns), how="all").reset_index()
