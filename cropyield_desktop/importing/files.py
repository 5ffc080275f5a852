"""From the paths that a user gives to what was read of each sheet in them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.formats.cwa_grid import unfolded_grid
from cropyield_desktop.importing.formats.dssat import dssat_sheet
from cropyield_desktop.importing.reading.sheets import (
    TEXT_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Sheet,
    read_sheets,
    read_text,
    text_sheet,
)
from cropyield_desktop.importing.sheet_reader import SheetReading, read_sheet
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, listed

# Given files, returns as daily weather those that a plugin can read.
WeatherReader = Callable[[list[Path], Job], Mapping[Path, pd.DataFrame]]
MAX_FILES = 5000


def no_reader(_paths: list[Path], _job: Job) -> dict[Path, pd.DataFrame]:
    return {}


def read_paths(
    paths: Sequence[Path],
    answers: Callable[[Path, str | None], Answers],
    layouts: Mapping[str, dict[str, Any]],
    reader: WeatherReader,
    job: Job,
) -> tuple[list[SheetReading], list[str]]:
    """A reading of each sheet, oldest file first so that newer ones overrule it, and notes on what was passed over."""
    found = {file: path.is_dir() for path in paths for file in _files_in(path)}
    by_plugin = reader([file for file in found if file.is_file()], job)
    suffixes = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".wth")
    passed = [
        file.name
        for file, in_folder in found.items()
        if in_folder and file not in by_plugin and file.suffix.lower() not in suffixes
    ]
    files = sorted(
        (file for file in found if file.name not in passed),
        key=lambda file: file.stat().st_mtime if file.exists() else 0,
    )
    readings: list[SheetReading] = []
    for index, file in enumerate(files):
        job.report(index / len(files), _("Reading {file}", file=file.name))
        of_file = answers(file, None)
        try:
            sheets = (
                [text_sheet(file, by_plugin[file].to_csv(index=False))] if file in by_plugin else _sheets(file, of_file)
            )
        except Refusal as problem:
            readings.append(SheetReading(Sheet(file, pd.DataFrame()), len(readings), of_file, problem=problem))
            continue
        job.check()
        read = [
            read_sheet(sheet, len(readings) + place, answers(file, sheet.tab), layouts)
            for place, sheet in enumerate(sheets)
        ]
        unknown = [each for each in read if each.header and each.header.kind is None]
        # A workbook's sheet of notes, or a folder's read-me, is no reason to refuse the rest.
        if len(unknown) < len(read) or (found[file] and file.suffix.lower() == ".txt"):
            for each in unknown:
                each.problem, each.notes = None, [_("Passed over, because it is no table that can be imported.")]
        readings += read
    if not readings:
        raise Refusal(_("There is no file to import in {paths}.", paths=listed(paths)))
    return readings, [_("Passed over, because they are not tables: {files}", files=listed(passed))] if passed else []


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for file in path.rglob("*"):
        # Hidden files, and the lock files that Excel keeps beside open workbooks.
        if file.is_file() and not any(
            part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts
        ):
            files.append(file)
        if len(files) > MAX_FILES:
            raise Refusal(_("{path} holds more than the limit of {limit:,} files.", path=path, limit=MAX_FILES))
    return sorted(files)


def _sheets(file: Path, answers: Answers) -> list[Sheet]:
    if file.suffix.lower() == ".wth":
        return [dssat_sheet(file, read_text(file, answers.encoding))]
    return [unfolded_grid(sheet, answers) for sheet in read_sheets(file, answers.encoding)]
