import io
import subprocess
import sys
import textwrap
from functools import partial

import pandas as pd

from cropyield_desktop.app.editing import delete_rows, save_cells
from cropyield_desktop.app.import_hints import as_keyword
from cropyield_desktop.app.importing import import_files
from cropyield_desktop.app.merging import merge_with_hints
from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.app.writing import NeedsAnswer
from cropyield_desktop.forecasting.crop_model import crop_models
from cropyield_desktop.forecasting.outlook import make_outlook
from cropyield_desktop.importing.answers import NO_PERMISSIONS, Answers, Permissions
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.decisions import Decisions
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


def load(workspace, answers=None, permissions=NO_PERMISSIONS, **texts):
    """Import CSV texts, each under its keyword's name."""
    files = write_files(workspace.path.parent / "files", **texts)
    return import_files(workspace.path, files, answers or Answers(), permissions=permissions)


def allowing(*, overwrite=False, **choices):
    """Permissions that take unusual values, and settle each matter with that choice."""
    decisions = Decisions(**{matter: (choice,) for matter, choice in choices.items()})
    return Permissions(accept_unusual=True, overwrite=overwrite, decisions=decisions)


def confirming(action, *arguments, answer=0, **options):
    """Do it, giving that one of the answers to each question. Returns the questions."""
    questions = []
    action = partial(action, *arguments, **options)
    while True:
        try:
            action()
        except NeedsAnswer as question:
            questions.append(str(question))
            answers = list(question.answers.values())
            action = answers[min(answer, len(answers) - 1)]
        else:
            return questions


def type_cells(workspace, table, where, **cells):
    """Type the cells into the rows that the query finds, or with None, into a new row."""
    ids = [-1] if where is None else workspace.records()[table].query(where).index
    assert len(ids)
    save_cells(workspace, table, pd.DataFrame({name: str(text) for name, text in cells.items()}, ids))


def delete(workspace, table, where):
    ids = workspace.records()[table].query(where).index
    assert len(ids)
    delete_rows(workspace, table, ids)


def cycles_of(workspace):
    """Each cycle's plot, crop, month and day of sowing, and kilograms, from a fresh opening of the file."""
    facts = cycle_facts(Workspace(workspace.path).records())
    return sorted((row.plot, row.crop, str(row.sown)[5:10], row.weighed_kg) for row in facts.itertuples())


def choice(workspace, model="auto", kind="cycles"):
    return choose_model(workspace, ModelRequest(model), kind)


def set_settings(workspace, model, crop="bok choy", **values):
    save_model_settings(workspace, model, crop, CropSettings(values, TODAY, TODAY))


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


def merge(workspace, other, *choices):
    """Take in the other workspace with its unusual values, and return the counts."""
    return merge_with_hints(workspace, other.path, Decisions(choices), as_keyword, UNWATCHED, accept_unusual=True)


def records_in_any_order(workspace):
    """Every table's rows without their ids, from a fresh opening of the file."""
    records = Workspace(workspace.path).records()
    return {name: sorted(records[name].to_csv(index=False).splitlines()) for name in TABLES}
