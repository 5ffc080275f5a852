"""Finding models. Built-in ones come through the same hook as anyone's."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache

import pluggy

from cropyield_desktop import plugin
from cropyield_desktop.messages import Refusal, _, listed
from cropyield_desktop.plugin import Kind, Model, Setting

DEFAULT_MODEL, BASELINE_MODEL = "auto", "average"
_BUILT_IN_PACKAGE = "cropyield_plugins"


@dataclass(frozen=True)
class ModelInfo:
    """What the product needs to know of a model, as plain data that can be sent to a worker."""

    name: str
    version: str
    summary: str
    kinds: tuple[Kind, ...]
    settings: tuple[Setting, ...]
    gpu_from_rows: int | None
    validates_itself: bool
    source: str
    """The module that registers it."""

    def model_class(self) -> type[Model]:
        return next(model for model in registered_by(self.source) if model.name == self.name)


@cache
def registered_by(source: str) -> list[type[Model]]:
    manager = pluggy.PluginManager("cropyield")
    manager.add_hookspecs(plugin)
    manager.register(importlib.import_module(source))
    models: list[type[Model]] = []
    manager.hook.register_models(register=models.append)
    return models


def describe(source: str) -> list[ModelInfo]:
    return [
        ModelInfo(
            model.name,
            str(model.version),
            " ".join((model.__doc__ or "").split("\n\n")[0].split()),
            tuple(model.kinds),
            tuple(model.settings),
            model.gpu_from_rows,
            model.validates_itself,
            source,
        )
        for model in registered_by(source)
    ]


@cache
def built_in_models() -> dict[str, ModelInfo]:
    modules = pkgutil.iter_modules(importlib.import_module(_BUILT_IN_PACKAGE).__path__)
    sources = [f"{_BUILT_IN_PACKAGE}.{module.name}" for module in modules if not module.name.startswith("_")]
    return {info.name: info for source in sources for info in describe(source)}


def available_models(kind: Kind) -> dict[str, ModelInfo]:
    return {name: info for name, info in built_in_models().items() if kind in info.kinds}


def find_model(name: str, kind: Kind) -> ModelInfo:
    models = available_models(kind)
    if name not in models:
        raise Refusal(
            _("There is no model named {name} for this. Choose from {names}.", name=name, names=listed(models, 30))
        )
    return models[name]
