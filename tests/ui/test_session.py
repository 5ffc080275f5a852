import pandas as pd
import pytest

from cropyield_desktop import open_workspace
from cropyield_desktop.app.model_choice import use_model
from cropyield_desktop.reports.export import export_records
from tests.helpers import DAY, TODAY, as_printed, cropyield, load, printed_table, write_files
from tests.ui.driving import answer, menu, press, records_tab, settle, visit, wait_until


def test_the_window_notices_what_the_command_line_writes(opened, demo, tmp_path):
    page = records_tab(opened, "plots")
    cropyield("import", demo.path, *write_files(tmp_path, plots="plot,station\nNew,S"))
    wait_until(lambda: "New" in set(page.table.records.frame["plot"]), 20)
    settle(opened)


def test_undoing_the_import_of_all_weather_trains_again(window, demo, empty, tmp_path):
    files = export_records(demo.records(), tmp_path / "files")
    ours = open_workspace(empty.path)
    ours.import_(*(file for file in files if file.stem != "weather"))
    without_weather = ours.supply()
    ours.import_(tmp_path / "files" / "weather.csv")
    window.open_workspace(empty.path)
    page = visit(window, "outlook")
    assert list(page.weeks.frame_model.frame["supply_kg"]) != list(without_weather["supply_kg"])
    menu(window, "Undo")
    answer(window, "Undo")
    assert list(page.weeks.frame_model.frame["supply_kg"]) == list(without_weather["supply_kg"])
    assert not page.veil.isVisible()


def test_the_last_outlook_is_drawn_at_once_only_if_nothing_has_changed(opened, demo):
    supply = opened.session.overview.supply
    opened.open_workspace(demo.path)
    pd.testing.assert_frame_equal(opened.session.overview.supply, supply)
    opened.close_workspace()
    open_workspace(demo.path).model = "average"
    opened.open_workspace(demo.path)
    assert opened.session.overview is None


@pytest.mark.parametrize("model", ["auto", "average"])
def test_the_window_the_command_line_and_python_give_the_same_tables(opened, demo, model):
    def assert_same(in_window, from_python, *command):
        printed = printed_table(command[0], demo.path, *command[1:])
        assert len(printed)
        pd.testing.assert_frame_equal(as_printed(from_python), printed)
        shared = [name for name in in_window if name in printed]
        assert len(shared) > 3
        pd.testing.assert_frame_equal(as_printed(in_window[shared]), printed[shared])

    load(demo, weather="station,date,temperature_c\nYunlin (simulated),2025-10-01,-20")
    # Chosen in the window alone. The other two are told no model.
    opened.session.write(lambda workspace: use_model(workspace, model))
    ours, today = open_workspace(demo.path), ("--as-of", TODAY.date())
    assert_same(visit(opened, "outlook").weeks.frame_model.frame, ours.supply(), "supply", *today)
    assert_same(visit(opened, "forecasts").table.frame_model.frame, ours.forecast(), "forecast", *today)
    assert_same(visit(opened, "weather").suspects.frame_model.frame, ours.weather(), "weather", *today)
    models = visit(opened, "models")
    if model == "auto":
        assert_same(models.training.ranking.frame_model.frame, ours.train(), "train", *today)
        return
    models.tabs.setCurrentWidget(models.track_record)
    models.track_record.first.value = first = TODAY - 14 * DAY
    press(models, "Replay history")
    settle(opened)
    replay = ours.backtest(from_=first, to=TODAY)
    assert replay.attrs["model"] == "average"
    period = ("--from", first.date(), "--to", TODAY.date())
    assert_same(models.track_record.table.frame_model.frame, replay, "backtest", *period)
