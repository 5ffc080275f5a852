"""The values in an import's weather that forecasts will leave out until someone accepts them."""

import pandas as pd

from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.row_words import cells_in_words
from cropyield_desktop.runtime.messages import _, ngettext
from cropyield_desktop.weather.observations import suspects_among

# The Weather page lists them all. The number is a judgement.
_MOST_NAMED = 10


def notes_on_suspect_weather(preview: ImportPreview) -> list[str]:
    """A count, and a line for each of the first. Only what the import brings or changes is looked at."""
    flagged = _brought(preview, "flagged_weather").rename(columns={"flagged_value": "value"}).assign(reason="flagged")
    weather = _brought(preview, "weather")
    suspects = pd.concat([flagged, suspects_among(weather)]) if len(weather) else flagged
    if suspects.empty:
        return []
    suspects = suspects.drop_duplicates(["station", "date", "variable"])
    count = ngettext(
        "{count} weather value is suspect. It is stored, but forecasts leave it out until it is accepted:",
        "{count} weather values are suspect. They are stored, but forecasts leave them out until they are accepted:",
        len(suspects),
    )
    lines = [
        _(
            "{station}, {date}: {value} ({reason})",
            station=row.station,
            date=row.date.date(),
            value=cells_in_words({row.variable: row.value}, [row.variable]),
            reason=label(row.reason),
        )
        for row in suspects.head(_MOST_NAMED).itertuples()
    ]
    more = [_("And {count} more.", count=len(suspects) - _MOST_NAMED)] if len(suspects) > _MOST_NAMED else []
    return [count, *lines, *more]


def _brought(preview: ImportPreview, table: str) -> pd.DataFrame:
    changes = preview.changes.get(table)
    if changes is None:
        return preview.stored[table][:0]
    return pd.concat([changes.new, changes.changed]) if len(changes.changed) else changes.new
