"""Alerts: what a person should see to this week."""

import pandas as pd

from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.weather.daily import daily_weather

# The numbers in this file are judgements.
# A week is at risk from this chance of a shortfall, which is one in four.
AT_RISK_CHANCE = 0.25
# An office that imports its weather every week is never further behind than this.
_STALE_WEATHER_DAYS = 7
# The alert on suspect weather speaks of "the last month".
_RECENT_DAYS = 31
# Whatever the supply leaves out is named at length, so that it can all be mended.
_MAX_LEFT_OUT_NAMED = 30


def list_alerts(outlook: Outlook, supply: pd.DataFrame) -> list[str]:
    """The text of each alert, shortfalls first. `supply` is the outlook's `weekly_supply`."""
    return [
        *_weeks_at_risk(supply),
        *left_out_of_supply(outlook),
        *_cut_but_not_weighed(outlook),
        *_recent_suspect_weather(outlook.known),
        *_missing_weather(outlook),
    ]


def left_out_of_supply(outlook: Outlook) -> list[str]:
    """For each reason why the supply leaves something out, an alert that names it."""
    cycles = outlook.cycles
    need_area = pd.concat([cycles, _cut_this_week_without_weight(outlook.known)])
    reasons_and_names = [
        (
            _("Left out of the supply, because the plot has no area:"),
            need_area["plot"][need_area["area_ha"].isna()],
        ),
        (
            _("Left out of the supply, because the crop has no history and no expected yield and duration:"),
            cycles["crop"][cycles["yield_kg_ha"].isna()],
        ),
        (
            _("Left out of the supply, because the harvest is far overdue:"),
            cycles["cycle"][cycles["stage"] == "overdue"],
        ),
        (
            _("Left out of the supply, because the planned sowing is not recorded:"),
            cycles["cycle"][cycles["stage"] == "unsown"],
        ),
    ]
    return [
        f"{reason} {listed(names.unique(), _MAX_LEFT_OUT_NAMED)}" for reason, names in reasons_and_names if len(names)
    ]


def _cut_this_week_without_weight(known: Known) -> pd.DataFrame:
    """The cycles harvested since Monday whose kilograms can only come from a yield per hectare."""
    last_sunday = known.as_of - pd.Timedelta(days=known.as_of.weekday() + 1)
    cycles = known.cycles
    return cycles[(cycles["harvest"] > last_sunday) & (cycles["weighed_kg"] == 0)]


def _weeks_at_risk(supply: pd.DataFrame) -> list[str]:
    at_risk = supply[supply["shortfall_chance"] >= AT_RISK_CHANCE]
    return [
        _(
            "{crop}, week of {week}: {chance:.0%} chance of falling short of the contracts.",
            crop=week.crop,
            week=week.week_start.date(),
            chance=week.shortfall_chance,
        )
        for week in at_risk.itertuples()
    ]


def _cut_but_not_weighed(outlook: Outlook) -> list[str]:
    names = outlook.cycles["cycle"][outlook.cycles["stage"] == "cut"]
    if names.empty:
        return []
    return [_("Cut, but no weight is recorded: {names}.", names=listed(names))]


def _recent_suspect_weather(known: Known) -> list[str]:
    weather = daily_weather(known)
    first_recent = max(0, day_number(known.as_of) - _RECENT_DAYS - weather.first_day)
    count = (weather.suspects[:, first_recent:] > 0).sum()
    if not count:
        return []
    return [_("Suspect weather values in the last month: {count}. See the Weather page.", count=count)]


def _missing_weather(outlook: Outlook) -> list[str]:
    """An alert for each station with growing crops whose observations are absent or stale."""
    known = outlook.known
    observed = known.records.weather[known.records.weather["known_on"].isna()]
    last_dates = observed.groupby("station")["date"].max()
    growing = outlook.cycles[outlook.cycles["stage"] == "growing"]

    alerts = []
    for station in sorted(set(growing["station"]) - {""}):
        if station not in last_dates:
            alerts.append(_("Station {station} has no weather. Import it.", station=station))
        elif (known.as_of - last_dates[station]).days > _STALE_WEATHER_DAYS:
            date = last_dates[station].date()
            alerts.append(
                _("The weather of {station} ends on {date}. Import the days since.", station=station, date=date)
            )
    return alerts
