"""What the checks of a change go by beside the records: today's date, and what was expected of each crop."""

from weakref import WeakKeyDictionary

import pandas as pd

from cropyield_desktop.app.clock import today
from cropyield_desktop.records.review import Circumstances
from cropyield_desktop.store.issued_outlooks import latest_issued_yields
from cropyield_desktop.store.provenance import inherited_columns
from cropyield_desktop.store.workspace import Workspace

_latest_forecasts: WeakKeyDictionary[Workspace, pd.Series] = WeakKeyDictionary()


def keep_forecast_for_checks(workspace: Workspace, as_of: pd.Timestamp, yields_kg_ha: pd.Series) -> None:
    """Check weights against these forecasts, by cycle id, unless they are of another day."""
    if as_of == today():
        _latest_forecasts[workspace] = yields_kg_ha


def circumstances_of(workspace: Workspace | None) -> Circumstances:
    """The forecast is this program's latest, or else the latest that was issued. Making one would take too long."""
    if workspace is None:
        return Circumstances(today())
    forecast_kg_ha = _latest_forecasts.get(workspace)
    if forecast_kg_ha is None:
        forecast_kg_ha = latest_issued_yields(workspace)
    return Circumstances(today(), forecast_kg_ha, lambda: inherited_columns(workspace))
