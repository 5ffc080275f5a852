"""The first paper's study, run on the workspace's records and kept in it."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cropyield_desktop.app.basis import changed_since_note
from cropyield_desktop.app.limits import DEVICES, STUDY_PARTS, check_choice, check_numbers
from cropyield_desktop.app.outputs import refuse_to_replace
from cropyield_desktop.records.known import known_on
from cropyield_desktop.reports.table_files import write_tables
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.study import experiments
from cropyield_desktop.study.experiments import StudyDesign
from cropyield_desktop.study.results import Study, save_study, saved_studies

__all__ = ["Study", "StudyDesign", "export_study", "run_study", "saved_studies", "study_summary"]

PDF_NAME = "study.pdf"


def run_study(workspace: Workspace, design: StudyDesign, as_of: pd.Timestamp, job: Job) -> Study:
    """The study's tables, which are also kept in the workspace with the revision of the records behind them."""
    check_numbers(seeds=design.seeds, epochs=design.epochs)
    check_choice("device", design.device, DEVICES)
    for part in design.parts:
        check_choice("only", part, STUDY_PARTS)
    study = experiments.run_study(known_on(workspace.records(), as_of), design, job)
    save_study(workspace, study)
    return study


def study_summary(workspace: Workspace, study: Study) -> str:
    """What the study was run on, in words, and whether the records have changed since."""
    changed = changed_since_note(workspace, study.facts.get("revision"))
    return f"{changed} {study.summary()}".strip()


def refuse_to_replace_in(folder: Path, parts: Iterable[str], *, with_pdf: bool) -> None:
    """Raise `NotOwnOutput` if a file of these parts of a study would take the place of a user's."""
    refuse_to_replace([*(folder / f"{part}.csv" for part in parts), *([folder / PDF_NAME] if with_pdf else [])])


def export_study(study: Study, folder: Path) -> None:
    """Write a CSV file of each table."""
    write_tables(study.tables, folder)
