"""The plugins that authors start from: the template, the examples and the tutorial."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from cropyield_desktop.forecasting.explanation import explain
from cropyield_desktop.plugin_host import installing
from cropyield_desktop.runtime.jobs import UNWATCHED
from tests.helpers import cropyield, forecast

ROOT = Path(__file__).parents[2]
TEMPLATE = (ROOT / "resources" / "plugin_template" / "my_model.py.txt").read_text()
# Lines of the template, for tests to replace.
FIT = "        table = samples.table.to_numpy()\n"
PREDICT = "        return samples.table.to_numpy() @"


def plugin_file(folder, name, old="", new=""):
    assert old in TEMPLATE
    path = folder / f"{name}.py"
    path.write_text(TEMPLATE.replace(old, new, 1).replace("my-model", name), "utf-8")
    return path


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
