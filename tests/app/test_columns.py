from cropyield_desktop.app.cycle_details import FORECAST_HISTORY_COLUMNS, describe_cycle
from cropyield_desktop.app.fieldwork import IN_THE_FIELD_COLUMNS, cycles_in_the_field
from cropyield_desktop.app.forecaster import Forecaster
from cropyield_desktop.app.models import COMPARISON_COLUMNS, compare_models
from cropyield_desktop.app.overview import CUT_AND_CONTRACTED_COLUMNS, NEXT_HARVEST_COLUMNS, SUPPLY_WITH_CHANGE_COLUMNS
from cropyield_desktop.app.snapshot import take_snapshot
from cropyield_desktop.app.timeline import PHASE_BAR_COLUMNS, TIMELINE_CYCLE_COLUMNS
from cropyield_desktop.app.track_record import WEEK_AHEAD_COLUMNS, week_ahead_totals
from cropyield_desktop.app.weather import DAILY_SERIES_COLUMNS, daily_series
from cropyield_desktop.runtime.jobs import UNWATCHED
from tests.helpers import TODAY, assert_columns


def test_the_tables_for_the_window_have_their_declared_columns(ours, demo):
    ours.supply(issue=True)
    snapshot = take_snapshot(Forecaster(demo), TODAY, UNWATCHED, train=True)
    assert_columns(snapshot.overview.supply, SUPPLY_WITH_CHANGE_COLUMNS)
    assert_columns(snapshot.overview.weeks, CUT_AND_CONTRACTED_COLUMNS)
    assert_columns(snapshot.overview.harvests, NEXT_HARVEST_COLUMNS)
    assert_columns(snapshot.timeline.bars, PHASE_BAR_COLUMNS)
    assert_columns(snapshot.timeline.cycles, TIMELINE_CYCLE_COLUMNS)
    assert_columns(week_ahead_totals(snapshot.issued), WEEK_AHEAD_COLUMNS)
    assert_columns(describe_cycle(snapshot, snapshot.cycles.index[0]).forecast_history, FORECAST_HISTORY_COLUMNS)
    assert_columns(daily_series(snapshot.forecast, "Yunlin (simulated)", "rainfall_mm"), DAILY_SERIES_COLUMNS)
    assert_columns(compare_models(demo, snapshot.forecast, "bok choy", UNWATCHED).ranking, COMPARISON_COLUMNS)
    assert_columns(cycles_in_the_field(demo), IN_THE_FIELD_COLUMNS)
