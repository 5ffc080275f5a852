"""Stamps in UTC, moved to the local time whose days the farm keeps."""

import re
import time

import pandas as pd

from cropyield_desktop.importing.answers import Question
from cropyield_desktop.runtime.messages import Refusal, _

_OFFSET = re.compile(r"(?i)\s*(?:utc|gmt)?\s*(?P<sign>[-+]?)(?P<hours>\d\d?)(?::(?P<minutes>[0-5]\d))?\s*")
_MOST_HOURS = 14
_DEGREES_IN_AN_HOUR = 15


def stated_offset(text: str) -> pd.Timedelta:
    """An answer such as +8 or -3:30."""
    match = _OFFSET.fullmatch(text)
    if match is None or int(match["hours"]) > _MOST_HOURS:
        raise Refusal(_("Give the hours from UTC as +8 or -3:30."))
    offset = pd.Timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
    return -offset if match["sign"] == "-" else offset


def local_offset(answer: str | None, longitude: float | None, notes: list[str]) -> pd.Timedelta:
    """As answered, else by the sun at that longitude, else this computer's. Asks if that is set to UTC itself."""
    if answer is not None:
        offset = stated_offset(answer)
    elif longitude is not None:
        degrees_east = (longitude + 180) % 360 - 180
        offset = pd.Timedelta(hours=round(degrees_east / _DEGREES_IN_AN_HOUR))
    elif time.timezone != 0:
        offset = pd.Timedelta(seconds=-time.timezone)
    else:
        text = _("Its times are in UTC, and nothing says how far local time is from that.")
        raise Question(text, "utc_offset", examples=["+8", "0"])
    if offset:
        hours = offset / pd.Timedelta(hours=1)
        notes.append(_("Its times are in UTC, and were moved by {hours:+g} hours to give local days.", hours=hours))
    return offset
