from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from cropyield_desktop import open_workspace
from cropyield_desktop.ui.theme import BLUE, ORANGE
from tests.helpers import DAY, TODAY
from tests.plugin_host.test_editing_in_place import constant_model, write_plugin
from tests.plugin_host.test_plugins import FIT, plugin_file
from tests.ui.driving import pixels_of, press, settle, visit, wait_until


def test_the_track_record_replays_history(opened):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(page := models.track_record)
    page.first.value, page.model.value = TODAY - 60 * DAY, "average"
    press(page, "Replay history")
    settle(opened)
    assert "ranges held" in page.summary.text()
    assert pixels_of(page.weeks, ORANGE) > 500
    assert page.source.value == "average"
    form = opened.view.forms.loss()
    form.fields["Plots"].tick_all(True)
    form.submit()
    assert page.source.options == ["Issued outlooks"]


def test_the_study_runs_at_one_press_and_exports(opened, tmp_path, monkeypatch):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(page := models.study)
    page.seeds.setValue(1)
    page.epochs.setValue(1)
    assert (page.seeds.text(), page.epochs.text()) == ("1 seed", "1 epoch")
    press(page, "Run the study")
    settle(opened)
    assert pixels_of(page.figure, BLUE) > 1000
    for place in range(page.part.count()):
        page.part.setCurrentIndex(place)
        assert page.table.frame_model.rowCount() > 0
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    press(page, "Export…")
    assert {"study.pdf", "models.csv"} < {path.name for path in (tmp_path / "out").iterdir()}


def test_a_plugin_from_a_stick_appears_at_once_and_one_that_fails_gives_way(opened, demo, tmp_path, choose_file):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(models.plugins)
    choose_file(plugin_file(tmp_path, "fussy", FIT, f"        assert 'easy' in set(samples.keys.crop)\n{FIT}"))
    press(models.plugins, "Install or update from a file…")
    assert "someone you trust" in models.findChild(QMessageBox).text()
    press(models, "Check and install")
    settle(opened)
    assert "CPU" in models.plugins.device.text() or "train on" in models.plugins.device.text()
    models.tabs.setCurrentWidget(models.training)
    models.training.model.value = "fussy"
    form = models.training.edit_settings()
    assert form.fields["penalty"].value() == 10
    form.reject()
    press(models.training, "Use for forecasts")
    settle(opened)
    assert any("fussy failed" in box.text() for box in opened.findChildren(QMessageBox))
    assert opened.session.overview.model_of_crop == {"bok choy": "auto"}


def test_the_ranking_drops_a_plugin_that_is_edited_in_place(opened, demo):
    write_plugin({"constant.py": constant_model("YIELD = 111")})
    open_workspace(demo.path).train(model="constant")
    ranking = visit(opened, "models").training.ranking.frame_model
    wait_until(lambda: "constant" in set(ranking.frame.get("model", [])), 30)
    write_plugin({"constant.py": constant_model("YIELD = 222")})
    wait_until(lambda: set(ranking.frame.get("model", [])) == {"auto", "average"}, 30)


def test_a_replay_whose_page_was_remade_is_not_lost_in_silence(opened):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(page := models.track_record)
    page.first.value, page.model.value = TODAY - 14 * DAY, "average"
    press(page, "Replay history")
    opened.rebuild()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle(opened)
    assert "start it again" in opened.statusBar().currentMessage()
