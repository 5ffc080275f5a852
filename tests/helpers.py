import io
import subprocess
import sys
import textwrap

import pandas as pd

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.forecasting.crop_model import crop_models
from cropyield_desktop.forecasting.outlook import make_outlook
from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.reports.table_files import csv_text
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.model_settings import CropSettings, save_model_settings
from cropyield_desktop.store.workspace import Workspace

TODAY = pd.Timestamp("2025-10-15")
DAY = pd.Timedelta(days=1)


def write_files(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(textwrap.dedent(text).strip() + "\n", encoding="utf-8")
    return [folder / f"{name}.csv" for name in texts]


def load(workspace, answers=None, **texts):
    """Import CSV texts, each under its keyword's name."""
    return import_files(workspace.path, write_files(workspace.path.parent / "files", **texts), answers or Answers())


def choice(workspace, model="auto", kind="cycles"):
    return choose_model(workspace, ModelRequest(model), kind)


def set_settings(workspace, model, crop="bok choy", **values):
    save_model_settings(workspace, model, crop, CropSettings(values, TODAY))


def forecast(workspace, as_of=TODAY, model="auto", records=None):
    known = known_on(records or workspace.records(), pd.Timestamp(as_of))
    return make_outlook(known, crop_models(workspace, known, choice(workspace, model), UNWATCHED), UNWATCHED)


def contents(workspace):
    """Every table as text, from a fresh opening of the file."""
    records = Workspace(workspace.path).records()
    return {name: records[name].to_csv() for name in TABLES}


def cropyield(*words, succeeds=True):
    done = subprocess.run(
        [sys.executable, "-m", "cropyield_desktop", *map(str, words)], capture_output=True, encoding="utf-8"
    )
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr
    return done


def printed_table(*words):
    return pd.read_csv(io.StringIO(cropyield(*words).stdout))


def assert_columns(frame, declared):
    """The frame has rows, and exactly the declared columns, in their order."""
    assert len(frame)
    assert list(frame) == list(declared)


def as_printed(table):
    """The table as `printed_table` would read it from a command."""
    return pd.read_csv(io.StringIO(csv_text(table)))
