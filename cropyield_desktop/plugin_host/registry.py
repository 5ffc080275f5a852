"""Every model that can be used. Built-in ones come through the same hook as anyone's."""

import pandas as pd

from cropyield_desktop.plugin import Kind
from cropyield_desktop.plugin_host.discovery import added_plugins, built_in_models
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, listed, translated

DEFAULT_MODEL, BASELINE_MODEL = "auto", "average"


def available_models(kind: Kind, *, look: bool = False) -> dict[str, ModelInfo]:
    """`look` also takes in plugins that are new or changed, which means starting a process."""
    added = {model.name: model for each in added_plugins(look=look) if each.usable for model in each.models}
    return {name: info for name, info in (built_in_models() | added).items() if kind in info.kinds}


def find_model(name: str, kind: Kind) -> ModelInfo:
    if name in built_in_models() and kind in built_in_models()[name].kinds:
        return built_in_models()[name]
    if name in (models := available_models(kind, look=True)):
        return models[name]
    aside = [f"{each.name}: {each.state}" for each in added_plugins() if not each.usable]
    raise Refusal(
        "\n".join(
            [
                _("There is no model named {name} for this. Choose from {names}.", name=name, names=listed(models, 30)),
                *aside,
            ]
        )
    )


def plugin_table(job: Job) -> pd.DataFrame:
    rows = [
        (name, _("built in"), " ".join(info.kinds), _("ready"), translated(info.summary))
        for name, info in built_in_models().items()
    ]
    for each in added_plugins(look=True, job=job):
        rows += [(model.name, each.name, " ".join(model.kinds), each.state, model.summary) for model in each.models]
        if each.reads_weather or not each.models:
            rows.append(("", each.name, "weather" * each.reads_weather, each.state, ""))
    return pd.DataFrame(rows, columns=["model", "plugin", "serves", "status", "note"])
