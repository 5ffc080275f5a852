import pytest

from cropyield_desktop.plugin_host import installing
from cropyield_desktop.plugin_host.registry import PLUGIN_TABLE_COLUMNS, available_models, plugin_table
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import SAFE_MODE_VARIABLE, user_folder
from cropyield_desktop.store.issued_outlooks import issued_outlooks
from cropyield_desktop.training import scheduling
from tests.helpers import TODAY, assert_columns, forecast, printed_table
from tests.plugin_host.test_plugins import FIT, plugin_file


def test_a_plugin_that_hangs_or_breaks_is_set_aside_and_the_rest_works(demo, monkeypatch):
    folder = user_folder("plugins")
    plugin_file(folder, "broken", "import numpy", "1 / 0; import numpy")
    plugin_file(folder, "hangs", FIT, "        while True: pass\n")
    plugin_file(folder, "good", FIT, f"        print('chatter')\n{FIT}")
    assert "division by zero" in printed_table("plugins", "list").set_index("plugin").at["broken", "status"]
    assert len(printed_table("forecast", demo.path, "--as-of", TODAY.date(), "--model", "good", "--issue")) == len(
        forecast(demo).cycles
    )
    monkeypatch.setattr(scheduling, "SILENCE_LIMIT_S", 4)
    with pytest.raises(Refusal, match="hangs failed: it gave no answer"):
        forecast(demo, model="hangs")
    installing.set_disabled("hangs", True)
    assert {"good", "hangs", "broken"} & set(available_models("regions")) == {"good"}
    monkeypatch.setenv(SAFE_MODE_VARIABLE, "1")
    assert "good" not in available_models("cycles")
    assert set(issued_outlooks(demo)[0]["model"]) == {"good"}


def test_a_pip_installed_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch):
    plugin_file(tmp_path, "pipped")
    (about := tmp_path / "pipped-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: pipped\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[cropyield]\npipped = pipped\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert printed_table("plugins", "list").set_index("model").at["pipped", "status"] == "ready"


def test_the_plugin_table_has_a_row_for_each_model_reader_and_broken_plugin():
    reader = "@hookimpl\ndef read_weather(path): ...\n@hookimpl"
    plugin_file(user_folder("plugins"), "both", "@hookimpl", reader)
    (user_folder("plugins") / "idle.py").write_text("")
    table = plugin_table(UNWATCHED)
    assert_columns(table, PLUGIN_TABLE_COLUMNS)
    assert table.query("plugin != 'built in'").drop(columns="note").to_numpy().tolist() == [
        ["both", "both", "cycles regions", "ready"],
        ["", "both", "weather", "ready"],
        ["", "idle", "", "set aside: it registers no model and reads no weather"],
    ]


def test_a_plugin_whose_findings_are_damaged_is_examined_again():
    plugin_file(user_folder("plugins"), "mine")
    available_models("cycles", examine_new=True)
    (findings,) = user_folder("plugin notes").iterdir()
    findings.write_text("{")
    assert "mine" in available_models("cycles", examine_new=True)
