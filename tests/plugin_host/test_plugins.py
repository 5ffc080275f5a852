import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cropyield_desktop.forecasting.explanation import explain
from cropyield_desktop.plugin_host import discovery as added
from cropyield_desktop.plugin_host import installing
from cropyield_desktop.plugin_host.contract_check import check_model
from cropyield_desktop.plugin_host.registry import available_models
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import SAFE_MODE_VARIABLE, user_folder
from cropyield_desktop.store.issued_outlooks import issued_outlooks
from cropyield_desktop.training import scheduling
from tests.helpers import TODAY, cropyield, forecast, printed_table

ROOT = Path(__file__).parents[2]
TEMPLATE = (ROOT / "resources" / "plugin_template" / "my_model.py.txt").read_text()
FIT, PREDICT = "        table = samples.table.to_numpy()\n", "        return samples.table.to_numpy() @"


def plugin_file(folder, name, old="", new=""):
    assert old in TEMPLATE
    (path := folder / f"{name}.py").write_text(TEMPLATE.replace(old, new, 1).replace("my-model", name), "utf-8")
    return path


@pytest.mark.parametrize("name", ["auto", "average", "cnn"])
def test_built_in_models_keep_the_contract(name):
    assert check_model(added.built_in_models()[name], UNWATCHED) is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import numpy as np", "import nowhere_library", "needs the library nowhere_library"),
        ("import numpy as np", "import os; os._exit(3)", "ended unexpectedly"),
        (FIT, "        raise KeyError('soil')\n", "soil"),
        (FIT, "        raise SystemExit\n", "SystemExit"),
        (PREDICT, "        return np.nan * samples.table.to_numpy() @", "not a finite number"),
        (PREDICT, "        return 0 * samples.table.to_numpy() @", "did not learn"),
        (PREDICT, "        return np.random.rand() * 50 + samples.table.to_numpy() @", "same seed"),
        ("self.state = state", "self.state = {**state, 'intercept': 0}", "stored and reopened"),
        ('name = "my-model"', 'name = "xgboost"', "already in use"),
        ('name = "my-model"', 'name = "my-model"; contract = 2', "contract 2"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        installing.install_plugin(plugin_file(tmp_path, "bad", old, new), UNWATCHED)
    assert not list(user_folder("plugins").iterdir())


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


def test_an_archive_installs_but_cannot_write_outside_its_folder(tmp_path):
    for name, entry in (("good", "inner/model.py"), ("evil", "../../outside.py")):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr(entry, TEMPLATE)
    with pytest.raises(Refusal, match="outside its folder"):
        installing.install_plugin(tmp_path / "evil.zip", UNWATCHED)
    assert not list(tmp_path.rglob("outside.py"))
    installing.install_plugin(tmp_path / "good.zip", UNWATCHED)
    assert installing.remove_plugin("my-model") == "good"
    assert "my-model" not in available_models("cycles")


def test_an_update_replaces_stored_models_unless_it_fails_its_check(demo, tmp_path):
    installing.install_plugin(plugin_file(tmp_path, "mine"), UNWATCHED)
    first = forecast(demo, model="mine").cycles["yield_kg_ha"]
    with pytest.raises(Refusal):
        installing.install_plugin(plugin_file(tmp_path, "mine", FIT, ""), UNWATCHED)
    assert forecast(demo, model="mine").cycles["yield_kg_ha"].equals(first)
    installing.install_plugin(
        plugin_file(tmp_path, "mine", "yield_kg_ha.mean()", "yield_kg_ha.mean() + 100"), UNWATCHED
    )
    assert list(forecast(demo, model="mine").cycles["yield_kg_ha"] - first) == pytest.approx(
        [100] * len(first), abs=0.2
    )


def test_a_pip_installed_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch):
    plugin_file(tmp_path, "pipped")
    (about := tmp_path / "pipped-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: pipped\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[cropyield]\npipped = pipped\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert printed_table("plugins", "list").set_index("model").at["pipped", "status"] == "ready"


@pytest.mark.parametrize(("file", "name"), [("extra_trees.py", "extra-trees"), ("tcn.py", "tcn")])
def test_the_examples_install_forecast_and_explain(demo, file, name):
    installing.install_plugin(ROOT / "plugins" / "examples" / file, UNWATCHED)
    outlook = forecast(demo, model=name)
    assert outlook.cycles["yield_kg_ha"].mean() == pytest.approx(forecast(demo).cycles["yield_kg_ha"].mean(), rel=0.2)
    cycle = outlook.cycles.iloc[0]
    assert explain(outlook.known, outlook.models["bok choy"], cycle.name, UNWATCHED).yield_kg_ha == pytest.approx(
        cycle["yield_kg_ha"], rel=0.03
    )


def test_the_tutorial_works_as_written(demo, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for name, code in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(code)
    Path("north.log").write_text("2025-03-01 18.5 0\n")
    commands = [
        line.split() for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL) for line in block.splitlines()
    ]
    assert len(commands) > 5
    for program, *words in commands:
        if program == "pytest":
            subprocess.run([sys.executable, "-m", "pytest", "-q", *words], check=True)
        else:
            cropyield(*words)
    assert list(demo.records().weather.query("station == 'north'")["temperature_c"]) == [18.5]
