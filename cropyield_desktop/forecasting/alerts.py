"""What needs a person's attention this week."""

import pandas as pd

from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.records.days import day_number
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.weather.daily import daily_weather

AT_RISK_CHANCE = 0.25
_STALE_WEATHER_DAYS = 7
_RECENT_DAYS = 31


def list_alerts(outlook: Outlook, supply: pd.DataFrame) -> list[str]:
    known, cycles = outlook.known, outlook.cycles
    items = [
        _(
            "{crop}, week of {week}: {chance:.0%} chance of falling short of the contracts.",
            crop=row.crop,
            week=row.week_start.date(),
            chance=row.shortfall_chance,
        )
        for row in supply[supply["shortfall_chance"] >= AT_RISK_CHANCE].itertuples()
    ]
    items += left_out_of_supply(outlook)
    if len(unweighed := cycles["cycle"][cycles["stage"] == "cut"]):
        items.append(_("Cut, but no weight is recorded: {names}.", names=listed(unweighed)))
    recent = daily_weather(known).suspects[
        :, max(0, day_number(known.as_of) - _RECENT_DAYS - daily_weather(known).first_day) :
    ]
    if recent.any():
        items.append(
            _("Suspect weather values in the last month: {count}. See the Weather page.", count=(recent > 0).sum())
        )
    weather = known.records.weather
    last_days = weather[weather["known_on"].isna()].groupby("station")["date"].max()
    for station in sorted({*cycles["station"][cycles["stage"] == "growing"]} - {""}):
        if station not in last_days:
            items.append(_("Station {station} has no weather. Import it.", station=station))
        elif (known.as_of - last_days[station]).days > _STALE_WEATHER_DAYS:
            items.append(
                _(
                    "The weather of {station} ends on {date}. Import the days since.",
                    station=station,
                    date=last_days[station].date(),
                )
            )
    return items


def left_out_of_supply(outlook: Outlook) -> list[str]:
    cycles, recorded = outlook.cycles, outlook.known.cycles
    this_week = recorded[
        recorded["harvest"] > outlook.known.as_of - pd.Timedelta(days=outlook.known.as_of.weekday() + 1)
    ]
    unmeasured = pd.concat([cycles, this_week[this_week["weighed_kg"] == 0]])
    groups = [
        (
            unmeasured["plot"][unmeasured["area_ha"].isna()],
            _("These plots have no area, so the supply leaves them out:"),
        ),
        (
            cycles["crop"][cycles["yield_kg_ha"].isna()],
            _("These crops have no history and no expected yield and duration, so the supply leaves them out:"),
        ),
        (
            cycles["cycle"][cycles["stage"] == "overdue"],
            _("These are far past their expected harvest, so the supply leaves them out:"),
        ),
        (
            cycles["cycle"][cycles["stage"] == "unsown"],
            _("These were planned but no sowing is recorded, so the supply leaves them out:"),
        ),
    ]
    return [f"{text} {listed(names.unique(), 30)}" for names, text in groups if len(names)]
