"""The built-in models and the added plugins. Listing added plugins runs none of their code in this process."""

import importlib
import pkgutil
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from cropyield_desktop.plugin_host.examining import Findings, examine, save_findings, saved_findings
from cropyield_desktop.plugin_host.isolation import LOAD_LIMIT_S, PluginFailed, in_fresh_worker
from cropyield_desktop.plugin_host.loading import ModelInfo, describe_models, hooks_of
from cropyield_desktop.plugin_host.sources import PluginCode, installed_code
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import in_safe_mode, read_preferences, save_preference

_BUILT_IN_PACKAGE = "cropyield_plugins"


@dataclass(frozen=True)
class Plugin:
    """An added plugin, with what it offers and whether it can be used."""

    name: str
    source: str
    """The module that has its hooks: the path of a file, or for a pip package, the module's name."""
    models: tuple[ModelInfo, ...] = ()
    reads_weather: bool = False
    problem: str = ""
    """Why it is set aside, if it is."""
    disabled: bool = False

    @property
    def usable(self) -> bool:
        """Whether it is neither set aside nor disabled."""
        return not self.problem and not self.disabled

    @property
    def state(self) -> str:
        """In the user's words: ready, disabled, or set aside and why."""
        if self.disabled:
            return _("disabled")
        if self.problem:
            return _("set aside: {cause}", cause=self.problem)
        return _("ready")


@cache
def built_in_models() -> dict[str, ModelInfo]:
    """The models that come with the product, by name."""
    modules = pkgutil.iter_modules(importlib.import_module(_BUILT_IN_PACKAGE).__path__)
    sources = [f"{_BUILT_IN_PACKAGE}.{module.name}" for module in modules if not module.name.startswith("_")]
    return {model.name: model for source in sources for model in describe_models(source)}


def added_plugins(*, examine_new: bool = False, job: Job = UNWATCHED) -> list[Plugin]:
    """Every added plugin, usable or not. There are none in safe mode.

    With `examine_new`, one that is new or has changed is examined, which takes a process and some seconds. Without,
    it is listed with no models.
    """
    if in_safe_mode():
        return []
    plugins = []
    names_in_use = set(built_in_models())
    for code in installed_code():
        plugin = _plugin_from(code, examine_new, job)
        clash = name_clash(plugin.models, names_in_use)
        if clash:
            plugin = replace(plugin, problem=clash)
        if plugin.usable:
            names_in_use.update(model.name for model in plugin.models)
        plugins.append(plugin)
    return plugins


def name_clash(models: Iterable[ModelInfo], names_in_use: Container[str]) -> str:
    """The problem to state if one of the models has a name that is in use. Empty if none has."""
    for model in models:
        if model.name in names_in_use:
            return _("the model name {name} is already in use", name=model.name)
    return ""


def save_disabled(plugin_name: str, disabled: bool) -> None:
    """Remember, for this user, whether the plugin is disabled."""
    save_preference(f"disabled {plugin_name}", "yes" if disabled else "")


def read_weather(paths: list[Path], job: Job) -> dict[Path, pd.DataFrame]:
    """For each of the files that some plugin reads, its table, which should have the columns of weather.csv.

    Where two plugins read a file, the first has it. One that fails is passed over with a note.
    """
    tables: dict[Path, pd.DataFrame] = {}
    for plugin in added_plugins(examine_new=True, job=job):
        if not (plugin.usable and plugin.reads_weather):
            continue
        try:
            read = in_fresh_worker(partial(_read_weather_here, plugin.source, paths), job, silence_limit_s=LOAD_LIMIT_S)
        except PluginFailed as failure:
            job.on_note(_("The plugin {name} was set aside: {cause}", name=plugin.name, cause=failure))
        else:
            tables = read | tables
    return tables


def _is_disabled(plugin_name: str) -> bool:
    return bool(read_preferences().get(f"disabled {plugin_name}"))


def _plugin_from(code: PluginCode, examine_new: bool, job: Job) -> Plugin:
    disabled = _is_disabled(code.name)
    findings = saved_findings(code.fingerprint)
    if findings is None and examine_new and not disabled:
        save_findings(code.fingerprint, examine(code.source, job))
        # Read back, so that a model is described in the same terms, lists for tuples, now as later.
        findings = saved_findings(code.fingerprint)
    findings = findings or Findings()
    # With the fingerprint in its version, a changed plugin never gets the stored weights of the old one.
    models = tuple(
        replace(model, version=f"{model.version}+{code.fingerprint}", source=code.source, added=True)
        for model in findings.models
    )
    return Plugin(
        name=code.name,
        source=code.source,
        models=models,
        reads_weather=findings.reads_weather,
        problem=findings.problem,
        disabled=disabled,
    )


def _read_weather_here(source: str, paths: list[Path], job: Job) -> dict[Path, pd.DataFrame]:
    tables = {}
    for path in paths:
        # So that the limit is on each file, not on them all.
        job.report(0)
        table = hooks_of(source).read_weather(path=path)
        if table is not None:
            tables[path] = pd.DataFrame(table)
    return tables
