import zipfile

import pytest

from cropyield_desktop.plugin_host import installing
from cropyield_desktop.plugin_host.registry import available_models
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import user_folder
from tests.helpers import forecast
from tests.plugin_host.test_plugins import FIT, PREDICT, TEMPLATE, plugin_file


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import numpy as np", "import nowhere_library", "needs the library nowhere_library"),
        ("import numpy as np", "import os; os._exit(3)", "ended unexpectedly"),
        (FIT, "        raise KeyError('soil')\n", "soil"),
        (FIT, "        raise SystemExit\n", "SystemExit"),
        (PREDICT, "        return np.nan * samples.table.to_numpy() @", "not a finite number"),
        (PREDICT, "        return [1]\n        samples.table @", "gave 1 yield for 49 rows"),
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


def test_an_update_of_a_data_file_alone_is_a_new_version(tmp_path):
    folder = tmp_path / "weighted"
    folder.mkdir()
    (folder / "weighted.py").write_text(TEMPLATE)
    versions = []
    for weights in ("1", "2"):
        (folder / "weights.txt").write_text(weights)
        installing.install_plugin(folder, UNWATCHED)
        versions.append(available_models("cycles")["my-model"].version)
    assert versions[0] != versions[1]
    (user_folder("plugins") / "weighted" / "its own.log").write_text("written while it ran")
    assert available_models("cycles")["my-model"].version == versions[1]
