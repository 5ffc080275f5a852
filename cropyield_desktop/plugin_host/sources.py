"""Where each added plugin's code lies, and a fingerprint that changes whenever that code does. Nothing here runs it."""

import hashlib
import importlib.util
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from cropyield_desktop.runtime.user_folder import user_folder

ENTRY_POINT_GROUP = "cropyield"
# 64 bits: two versions of a plugin will not share them by chance, and the file names made from them stay short.
_FINGERPRINT_DIGITS = 16
_DATA_DIGEST = ".data.sha256"
_NEVER_AN_ENTRY_FILE = re.compile(r"test_|conftest|setup\.py")


@dataclass(frozen=True)
class PluginCode:
    """An added plugin, as far as it is known without loading it."""

    name: str
    source: str
    """The module that has its hooks: the path of a file, or for a pip package, the module's name."""
    fingerprint: str


def plugins_folder() -> Path:
    """Where plugins that came as a file, a folder or a .zip are installed."""
    return user_folder("plugins")


def installed_code() -> list[PluginCode]:
    """Every added plugin as it now is on disk: those in the plugins folder, then those that pip installed."""
    in_folder = []
    for path in _folder_contents():
        # Another thread or program may be updating or removing it at this moment.
        with suppress(FileNotFoundError):
            if not path.name.startswith("_"):
                in_folder.append(_code_in_folder(path))
    from_pip = [_code_from_pip(entry_point) for entry_point in _entry_points()]
    return in_folder + from_pip


def fingerprint_of(source: str) -> str:
    """The present fingerprint of the added plugin with this source. Empty if it is gone."""
    return next((code.fingerprint for code in installed_code() if code.source == source), "")


def fingerprint_data_files(folder: Path) -> None:
    """Make the folder's other files, such as trained weights, part of its plugin's fingerprint as they now are.

    That is done once, on installing: they may be large, and a plugin may write files of its own as it runs.
    """
    data_files = [file for file in sorted(folder.rglob("*")) if file.is_file() and file.suffix != ".py"]
    digests = []
    for file in data_files:
        with file.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    (folder / _DATA_DIGEST).write_text("\n".join(digests))


def is_file(source: str) -> bool:
    """Whether a source is the path of a file, as opposed to the name of a module."""
    return source.endswith(".py")


def entry_file(path: Path) -> Path:
    """The file to load, of a plugin that is a file or a folder. It does not exist if the folder has no Python."""
    if not path.is_dir():
        return path
    files = [file for file in path.glob("*.py") if not _NEVER_AN_ENTRY_FILE.match(file.name)]
    named_as_main = [file for file in files if file.stem in ("__init__", path.name.replace("-", "_"))]
    with_hooks = [file for file in sorted(files) if b"hookimpl" in file.read_bytes()]
    with_both = [file for file in named_as_main if file in with_hooks]
    for candidates in (with_both, with_hooks, named_as_main, files):
        if candidates:
            return candidates[0]
    # A .zip often holds the plugin in one inner folder.
    inner_folders = [inner for inner in path.iterdir() if _may_hold_the_plugin(inner)]
    if len(inner_folders) == 1:
        return entry_file(inner_folders[0])
    return path / "__init__.py"


def _may_hold_the_plugin(path: Path) -> bool:
    return path.is_dir() and not path.name.startswith((".", "_", "test")) and any(path.rglob("*.py"))


def _folder_contents() -> list[Path]:
    """The Python files and the folders in the plugins folder. Names with a leading dot are half-installed plugins."""
    visible = [path for path in sorted(plugins_folder().iterdir()) if not path.name.startswith(".")]
    return [path for path in visible if path.is_dir() or path.suffix == ".py"]


def _code_in_folder(path: Path) -> PluginCode:
    files = _python_files(path) if path.is_dir() else _with_its_helpers(path)
    if (path / _DATA_DIGEST).is_file():
        files.append(path / _DATA_DIGEST)
    return PluginCode(
        name=path.name.removesuffix(".py"), source=str(entry_file(path)), fingerprint=_fingerprint(path.name, files)
    )


def _with_its_helpers(loose_file: Path) -> list[Path]:
    """A plugin that is one file, then the Python files beside it that it may import, directly or through others.

    A mention of a neighbour's name is enough. One too many costs a training, and one too few a stale forecast.
    """
    reached = [loose_file]
    unreached = [path for path in _folder_contents() if path != loose_file]
    # The list grows as it is walked.
    for file in reached:
        code = file.read_bytes()
        for neighbour in [path for path in unreached if path.stem.encode() in code]:
            unreached.remove(neighbour)
            reached.extend(_python_files(neighbour))
    return reached


@cache
def _entry_points() -> metadata.EntryPoints:
    return metadata.entry_points(group=ENTRY_POINT_GROUP)


def _code_from_pip(entry_point: metadata.EntryPoint) -> PluginCode:
    version = entry_point.dist.version if entry_point.dist else None
    # Its version alone would miss an edit to an editable installation.
    files = _files_of_package(entry_point.module.partition(".")[0])
    return PluginCode(
        name=entry_point.name,
        source=entry_point.module,
        fingerprint=_fingerprint(f"{entry_point.value} {version}", files),
    )


def _files_of_package(top_level_name: str) -> list[Path]:
    # Finding a top-level name imports nothing, where finding a dotted one would import its parents.
    spec = importlib.util.find_spec(top_level_name)
    if spec is None:
        return []
    places = spec.submodule_search_locations or [str(spec.origin)]
    # A package that is imported from a zip has no files of its own.
    return [file for place in places for file in _python_files(Path(place)) if file.is_file()]


def _python_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.py")) if path.is_dir() else [path]


def _fingerprint(label: str, files: Iterable[Path]) -> str:
    digest = hashlib.sha256(label.encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]
