"""Unpacking a zip that someone brought on a stick."""

import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _

BYTES_PER_MB = 1e6
# zipfile raises RuntimeError for an archive with a password, or with a compression that it lacks.
_UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


def unpack(path: Path, folder: Path, limit_mb: float, job: Job = UNWATCHED) -> None:
    """Unpack it into a new folder. Refuses one that is damaged, too large, or would write outside the folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            _check_entries(path, entries, limit_mb)
            folder.mkdir()
            for index, entry in enumerate(entries):
                job.report(index / len(entries))
                archive.extract(entry, folder)
    except _UNPACKING_ERRORS as error:
        raise Refusal(_("{path} cannot be unpacked: {cause}", path=path.name, cause=error)) from error


def _check_entries(path: Path, entries: list[zipfile.ZipInfo], limit_mb: float) -> None:
    if sum(entry.file_size for entry in entries) > limit_mb * BYTES_PER_MB:
        raise Refusal(_("It unpacks to more than the limit of {limit} MB.", limit=limit_mb))
    for entry in entries:
        # Read as on Windows, where both kinds of slash and a drive letter count.
        place = PureWindowsPath(entry.filename)
        if place.anchor or ".." in place.parts:
            raise Refusal(_("{path} would write outside its folder: {name}", path=path.name, name=entry.filename))
