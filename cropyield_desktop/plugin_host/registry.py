"""Every model that can be used. Built-in ones come through the same hook as anyone's."""

import pandas as pd

from cropyield_desktop.plugin import Kind
from cropyield_desktop.plugin_host.discovery import Plugin, added_plugins, built_in_models
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _, listed, translated

DEFAULT_MODEL = "auto"
BASELINE_MODEL = "average"
"""The plain rule, which is shown beside every model and stands in where there are too few yields."""
# Far more than the built-in models, so that a list of choices is not cut short.
_MOST_NAMES_LISTED = 30

PLUGIN_TABLE_COLUMNS: Columns = {
    "model": "The model's name. Empty in the row of a weather reader, or of a plugin that offers nothing.",
    "plugin": "The added plugin's name, or 'built in' in the user's language.",
    "serves": "'cycles', 'regions', both with a space between, or 'weather'. Empty for a plugin that offers nothing.",
    "status": "In the user's language: ready, disabled, or set aside and why.",
    "note": "The model's summary.",
}


def available_models(kind: Kind, *, examine_new: bool = False, job: Job = UNWATCHED) -> dict[str, ModelInfo]:
    """The usable models for this kind of samples, by name.

    `examine_new` also takes in plugins that are new or changed, which means starting a process.
    """
    added = {
        model.name: model
        for plugin in added_plugins(examine_new=examine_new, job=job)
        if plugin.usable
        for model in plugin.models
    }
    return {name: model for name, model in (built_in_models() | added).items() if kind in model.kinds}


def find_model(name: str, kind: Kind, job: Job = UNWATCHED) -> ModelInfo:
    """The usable model of that name and kind, or a refusal that lists the choices and the plugins that are unusable."""
    # Built-in models first, so that using one never waits for a plugin to be examined.
    built_in = built_in_models().get(name)
    if built_in and kind in built_in.kinds:
        return built_in
    models = available_models(kind, examine_new=True, job=job)
    if name in models:
        return models[name]
    choices = listed(models, _MOST_NAMES_LISTED)
    lines = [_("There is no model named {name} for this. Choose from {names}.", name=name, names=choices)]
    lines += [f"{plugin.name}: {plugin.state}" for plugin in added_plugins() if not plugin.usable]
    raise Refusal("\n".join(lines))


def plugin_table(job: Job) -> pd.DataFrame:
    """A row for each model, weather reader and plugin that offers nothing, with `PLUGIN_TABLE_COLUMNS`."""
    rows = [_built_in_row(model) for model in built_in_models().values()]
    for plugin in added_plugins(examine_new=True, job=job):
        rows += _added_rows(plugin)
    return pd.DataFrame(rows, columns=list(PLUGIN_TABLE_COLUMNS))


def _built_in_row(model: ModelInfo) -> dict[str, str]:
    return {
        "model": model.name,
        "plugin": _("built in"),
        "serves": " ".join(model.kinds),
        "status": _("ready"),
        "note": translated(model.summary),
    }


def _added_rows(plugin: Plugin) -> list[dict[str, str]]:
    blank = {"model": "", "plugin": plugin.name, "serves": "", "status": plugin.state, "note": ""}
    rows = [
        blank | {"model": model.name, "serves": " ".join(model.kinds), "note": model.summary} for model in plugin.models
    ]
    if plugin.reads_weather:
        rows.append(blank | {"serves": "weather"})
    return rows or [blank]
