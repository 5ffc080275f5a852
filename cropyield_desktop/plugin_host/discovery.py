"""The plugins that are installed. Listing them runs none of their code in this process."""

import hashlib
import importlib
import json
import os
import pkgutil
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from cropyield_desktop.plugin import CONTRACT, Setting
from cropyield_desktop.plugin_host.loading import ModelInfo, describe, hooks_of, registered_by
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import SAFE_MODE_VARIABLE, read_preferences, user_folder
from cropyield_desktop.runtime.workers import Workers

T = TypeVar("T")
LOAD_LIMIT_S = 45.0
_BUILT_IN_PACKAGE = "cropyield_plugins"


class PluginFailed(Refusal):
    pass


@dataclass(frozen=True)
class Plugin:
    name: str
    source: str
    models: tuple[ModelInfo, ...] = ()
    reads_weather: bool = False
    problem: str = ""
    disabled: bool = False

    @property
    def usable(self) -> bool:
        return not self.problem and not self.disabled

    @property
    def state(self) -> str:
        return (
            _("disabled")
            if self.disabled
            else _("set aside: {cause}", cause=self.problem)
            if self.problem
            else _("ready")
        )


@cache
def built_in_models() -> dict[str, ModelInfo]:
    modules = pkgutil.iter_modules(importlib.import_module(_BUILT_IN_PACKAGE).__path__)
    sources = [f"{_BUILT_IN_PACKAGE}.{each.name}" for each in modules if not each.name.startswith("_")]
    return {info.name: info for source in sources for info in describe(source)}


def added_plugins(*, look: bool = False, job: Job = UNWATCHED) -> list[Plugin]:
    """From what was noted of each. `look` loads, in a worker, those that are new or have changed since."""
    if os.environ.get(SAFE_MODE_VARIABLE):
        return []
    plugins, taken = [], set(built_in_models())
    for name, source, fingerprint in (*_folder_plugins(), *_pip_plugins()):
        found = Plugin(name, source, disabled=bool(read_preferences().get(f"disabled {name}")))
        note = user_folder("plugin notes") / f"{fingerprint}.json"
        if look and not found.disabled and not note.exists():
            note.write_text(json.dumps(asdict(examine(found, job))), "utf-8")
        with suppress(OSError, ValueError):
            found = _from_note(found, json.loads(note.read_bytes()), fingerprint)
        if clashes := [model.name for model in found.models if model.name in taken]:
            found = replace(found, problem=_("the model name {name} is already in use", name=clashes[0]))
        taken |= {model.name for model in found.models if found.usable}
        plugins.append(found)
    return plugins


def forget_notes() -> None:
    """So that every plugin is loaded afresh, as after a missing library was installed."""
    for note in user_folder("plugin notes").glob("*.json"):
        note.unlink(missing_ok=True)


def examine(found: Plugin, job: Job) -> Plugin:
    try:
        models, reads_weather = in_worker(partial(_load, found.source), LOAD_LIMIT_S, job)
    except PluginFailed as failure:
        return replace(found, problem=str(failure))
    return replace(found, models=tuple(models), reads_weather=reads_weather)


def in_worker(call: Callable[[Job], T], limit_s: float, job: Job, *, overall: bool = False) -> T:
    """Run a plugin's code where it can neither hang nor crash the product."""
    with Workers(1) as workers:
        try:
            return workers.run([partial(_guarded, call)], job, limit_s, overall=overall)[0]
        except ChildProcessError as error:
            raise PluginFailed(str(error)) from error


def entry_file(path: Path) -> Path:
    """The file to load, of a plugin that is a file or a folder."""
    if not path.is_dir():
        return path
    files = [file for file in path.glob("*.py") if not re.match(r"test_|conftest|setup\.py", file.name)]
    folders = [
        each
        for each in path.iterdir()
        if each.is_dir() and not each.name.startswith((".", "_", "test")) and any(each.rglob("*.py"))
    ]
    named = [file for file in files if file.stem in ("__init__", path.name.replace("-", "_"))]
    hooked = [file for file in sorted(files) if b"hookimpl" in file.read_bytes()]
    if candidates := [file for file in named if file in hooked] or hooked or named or files[:1]:
        return candidates[0]
    return entry_file(folders[0]) if len(folders) == 1 else path / "__init__.py"


def read_weather(paths: list[Path], job: Job) -> dict[Path, pd.DataFrame]:
    """Those of the files that some plugin reads as weather."""
    found: dict[Path, pd.DataFrame] = {}
    for each in added_plugins(look=True, job=job):
        if each.usable and each.reads_weather:
            try:
                found = in_worker(partial(_read_weather, each.source, paths), LOAD_LIMIT_S, job) | found
            except PluginFailed as failure:
                job.on_note(_("The plugin {name} was set aside: {cause}", name=each.name, cause=failure))
    return found


def _folder_plugins() -> list[tuple[str, str, str]]:
    found = []
    for path in sorted(user_folder("plugins").iterdir()):
        if not path.name.startswith((".", "_")) and (path.is_dir() or path.suffix == ".py"):
            files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
            fingerprint = hashlib.sha256(b"".join([path.name.encode(), *(file.read_bytes() for file in files)]))
            found.append((path.name.removesuffix(".py"), str(entry_file(path)), fingerprint.hexdigest()[:16]))
    return found


@cache
def _pip_plugins() -> list[tuple[str, str, str]]:
    return [
        (
            each.name,
            each.module,
            hashlib.sha256(f"{each.value} {each.dist and each.dist.version}".encode()).hexdigest()[:16],
        )
        for each in metadata.entry_points(group="cropyield")
    ]


def _from_note(found: Plugin, note: dict[str, Any], fingerprint: str) -> Plugin:
    # With the fingerprint in its version, a changed plugin never gets the weights of the old one.
    models = [
        ModelInfo(
            **each
            | {
                "version": f"{each['version']}+{fingerprint}",
                "kinds": tuple(each["kinds"]),
                "settings": tuple(Setting(**one) for one in each["settings"]),
                "source": found.source,
                "added": True,
            }
        )
        for each in note["models"]
    ]
    return replace(found, models=tuple(models), reads_weather=note["reads_weather"], problem=note["problem"])


def _guarded(call: Callable[[Job], T], job: Job) -> T:
    try:
        return call(job)
    except Refusal as refusal:
        raise PluginFailed(str(refusal)) from None
    except ModuleNotFoundError as error:
        raise PluginFailed(_("it needs the library {name}, which is not installed", name=error.name)) from None
    except (Exception, SystemExit) as error:
        raise PluginFailed(f"{error} ({type(error).__name__})") from None


def _load(source: str, _job: Job) -> tuple[list[ModelInfo], bool]:
    models, reads_weather = registered_by(source), bool(hooks_of(source).read_weather.get_hookimpls())
    if not models and not reads_weather:
        raise Refusal(_("it registers no model and reads no weather"))
    for model in models:
        if model.contract != CONTRACT:
            raise Refusal(
                _(
                    "it was written for contract {theirs}, and this version has contract {ours}",
                    theirs=model.contract,
                    ours=CONTRACT,
                )
            )
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", model.name):
            raise Refusal(
                _("the model name {name} must be lower-case letters and digits, with hyphens", name=model.name)
            )
        if not model.kinds or not set(model.kinds) <= {"cycles", "regions"}:
            raise Refusal(_("its kinds must be cycles, regions or both"))
    infos = describe(source)
    # What is noted of a plugin must be plain data. This raises where it is not.
    json.dumps([asdict(info) for info in infos])
    return infos, reads_weather


def _read_weather(source: str, paths: list[Path], job: Job) -> dict[Path, pd.DataFrame]:
    tables = {}
    for path in paths:
        job.report(0)
        if (table := hooks_of(source).read_weather(path=path)) is not None:
            tables[path] = pd.DataFrame(table)
    return tables
