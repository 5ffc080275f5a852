"""The planner's figures as plain tables, and a copy on disk from which the next start can draw them at once."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.alerts import list_alerts
from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.forecasting.supply import WEEKS, contracted_kg, deliveries
from cropyield_desktop.records.days import dates_of, day_number, monday
from cropyield_desktop.runtime.user_folder import user_folder

_PAST_WEEKS = 6
_HARVEST_LIST_DAYS = 14
_TABLES = ("supply", "weeks", "harvests")
_DATES = ("week_start", "harvest_date", "harvest_early", "harvest_late")


@dataclass(frozen=True, eq=False)
class Overview:
    supply: pd.DataFrame
    weeks: pd.DataFrame
    """For each crop, the last weeks and the coming ones: `observed_kg` and `contracted_kg`."""
    harvests: pd.DataFrame
    """The coming fortnight's, with the field weight that is still to be cut."""
    alerts: list[str]

    @classmethod
    def of(cls, outlook: Outlook, supply: pd.DataFrame) -> "Overview":
        known, cycles = outlook.known, outlook.cycles
        days = monday(np.array(day_number(known.as_of))) + 7 * np.arange(-_PAST_WEEKS, WEEKS)
        cells = pd.MultiIndex.from_product([supply["crop"].unique(), days], names=["crop", "week"])
        figures = {
            "observed_kg": deliveries(known).set_index(["crop", "week"])["observed_kg"],
            "contracted_kg": contracted_kg(known, days).T.stack(),
        }
        weeks = pd.DataFrame(
            {name: values.reindex(cells).to_numpy(float) for name, values in figures.items()}, cells
        ).reset_index()
        soon = cycles["harvest_date"] <= known.as_of + pd.Timedelta(days=_HARVEST_LIST_DAYS)
        due = cycles[soon & cycles["stage"].isin(["growing", "planned"])].sort_values(["harvest_date", "plot"])
        due = due.assign(expected_kg=(due["yield_kg_ha"] * due["area_ha"] - due["weighed_kg"]).clip(lower=0).round(-1))
        harvests = due[["harvest_date", "plot", "crop", "harvest_early", "harvest_late", "expected_kg"]]
        return cls(
            supply,
            weeks.assign(week_start=dates_of(weeks.pop("week").to_numpy())),
            harvests,
            list_alerts(outlook, supply),
        )


def remember(overview: Overview, circumstances: object) -> None:
    """`circumstances` is all that the figures depend on. Only the latest is kept, and failing to keep it is no loss."""
    tables = {
        name: {
            column: values.astype("str").tolist() if column in _DATES else values.tolist()
            for column, values in getattr(overview, name).items()
        }
        for name in _TABLES
    }
    with suppress(OSError):
        (user_folder() / "last outlook.json").write_text(json.dumps([_digest(circumstances), tables, overview.alerts]))


def recall(circumstances: object) -> Overview | None:
    with suppress(OSError, ValueError):
        digest, tables, alerts = json.loads((user_folder() / "last outlook.json").read_bytes())
        if digest == _digest(circumstances):
            supply, weeks, harvests = (
                pd.DataFrame(
                    {
                        column: np.array(values, "datetime64[s]") if column in _DATES else values
                        for column, values in tables[name].items()
                    }
                )
                for name in _TABLES
            )
            return Overview(supply, weeks, harvests, alerts)
    return None


def _digest(circumstances: object) -> str:
    return hashlib.sha256(repr(circumstances).encode()).hexdigest()
