import os

import numpy as np
import pytest

from cropyield_desktop.app.model_choice import choose_model
from cropyield_desktop.plugin_host import sources
from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import UNWATCHED, Cancelled, Job
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.training.stored import trained_model

CONSTANT_MODEL = """
from cropyield_desktop.plugin import Model, hookimpl
{definition}

class Constant(Model):
    name = "{name}"
    def fit(self, samples, yield_kg_ha, training): pass
    def predict(self, samples): return [YIELD] * len(samples)

@hookimpl
def register_models(register): register(Constant)
"""


def write_plugin(files):
    for name, code in files.items():
        path = user_folder("plugins") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)


def constant_model(definition, name="constant"):
    return CONSTANT_MODEL.format(definition=definition, name=name)


def validated_and_forecast(workspace, early_examples, name="constant"):
    trained = trained_model(workspace, "bok choy", Recipe(find_model(name, "cycles")), early_examples, "cpu", UNWATCHED)
    return set(trained.validation["predicted"]), set(trained.fitted.predict(early_examples.samples))


@pytest.fixture
def early_examples(examples):
    return examples.take(np.arange(12))


@pytest.mark.parametrize(
    "files",
    [
        {"mine/mine.py": constant_model("YIELD = 111")},
        {"mine/mine.py": constant_model("from .parts.helper import YIELD"), "mine/parts/helper.py": "YIELD = 111"},
        {"mine.py": constant_model("from _helper import YIELD"), "_helper.py": "YIELD = 111"},
    ],
    ids=["entry file", "helper in its folder", "helper beside a loose file"],
)
def test_validation_and_forecasts_both_use_the_edited_code(empty, early_examples, monkeypatch, files):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    write_plugin(files)
    assert validated_and_forecast(empty, early_examples) == ({111}, {111})

    # At the same size and the same time, by which Python judges its cached bytecode.
    edited = user_folder("plugins") / list(files)[-1]
    before = edited.stat()
    edited.write_text(edited.read_text().replace("111", "222"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert validated_and_forecast(empty, early_examples) == ({222}, {222})


def test_two_plugins_whose_helpers_share_a_name_each_forecast_with_their_own(empty, early_examples):
    for name, constant in (("first", 111), ("second", 222)):
        model = constant_model("from helper import YIELD", name)
        write_plugin({f"{name}/{name}.py": model, f"{name}/helper.py": f"YIELD = {constant}"})
        assert validated_and_forecast(empty, early_examples, name) == ({constant}, {constant})


def test_a_loose_plugin_changes_with_the_helpers_that_it_reaches_and_no_others():
    def fingerprint_after(files):
        write_plugin(files)
        return sources.fingerprint_of(str(user_folder("plugins") / "mine.py"))

    first = fingerprint_after({"mine.py": "import _near", "_near.py": "import _far.deep", "_far/deep.py": "A = 1"})
    assert fingerprint_after({"unrelated.py": "B = 1"}) == first
    assert fingerprint_after({"_far/deep.py": "A = 2"}) != first


def test_a_pip_installed_plugin_changes_with_its_files(tmp_path, monkeypatch):
    (tmp_path / "pipped").mkdir()
    (tmp_path / "pipped" / "__init__.py").write_text("raise SystemExit")
    (tmp_path / "pipped-1.0.dist-info").mkdir()
    (tmp_path / "pipped-1.0.dist-info" / "METADATA").write_text("Name: pipped\nVersion: 1.0\n")
    (tmp_path / "pipped-1.0.dist-info" / "entry_points.txt").write_text("[cropyield]\npipped = pipped.model\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sources, "_entry_points", sources._entry_points.__wrapped__)

    (tmp_path / "pipped" / "model.py").write_text("A = 1")
    first = sources.fingerprint_of("pipped.model")
    (tmp_path / "pipped" / "model.py").write_text("A = 2")
    assert sources.fingerprint_of("pipped.model") != first


def test_examining_the_workspaces_edited_plugin_can_be_cancelled(empty):
    write_plugin({"constant.py": constant_model("import time; time.sleep(40); YIELD = 1")})
    empty.save_document("settings", "model", "constant")
    job = Job()
    job.cancelled.set()
    with pytest.raises(Cancelled):
        choose_model(empty, job=job)
