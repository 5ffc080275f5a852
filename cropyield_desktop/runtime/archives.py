"""Unpacking a zip that someone brought on a stick."""

import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _


def unpack(path: Path, folder: Path, limit_mb: float, job: Job = UNWATCHED) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if sum(entry.file_size for entry in entries) > limit_mb * 1e6:
                raise Refusal(_("It unpacks to more than the limit of {limit} MB.", limit=limit_mb))
            for entry in entries:
                if (name := PureWindowsPath(entry.filename)).anchor or ".." in name.parts:
                    raise Refusal(
                        _("{path} would write outside its folder: {name}", path=path.name, name=entry.filename)
                    )
            folder.mkdir()
            for index, entry in enumerate(entries):
                job.report(index / len(entries))
                archive.extract(entry, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise Refusal(_("{path} cannot be unpacked: {cause}", path=path.name, cause=error)) from error
