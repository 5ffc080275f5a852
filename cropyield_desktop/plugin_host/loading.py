"""Running a plugin's hooks. For an added plugin this happens only in a worker process."""

import hashlib
import importlib
import importlib.util
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import pluggy

from cropyield_desktop import plugin
from cropyield_desktop.plugin import Kind, Model, Setting


@dataclass(frozen=True)
class ModelInfo:
    """What the product needs to know of a model, as plain data that can pass between processes."""

    name: str
    version: str
    summary: str
    kinds: tuple[Kind, ...]
    settings: tuple[Setting, ...]
    gpu_from_rows: int | None
    validates_itself: bool
    source: str
    """The module that registers it, by name or as the path of its file."""
    added: bool = False

    def model_class(self) -> type[Model]:
        return next(model for model in registered_by(self.source) if model.name == self.name)


@cache
def hooks_of(source: str) -> pluggy.HookRelay:
    """A manager for each plugin, so that one cannot break another."""
    manager = pluggy.PluginManager("cropyield")
    manager.add_hookspecs(plugin)
    manager.register(_file_module(Path(source)) if source.endswith(".py") else importlib.import_module(source))
    manager.check_pending()
    return manager.hook


def registered_by(source: str) -> list[type[Model]]:
    models: list[type[Model]] = []
    hooks_of(source).register_models(register=models.append)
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


def _file_module(path: Path) -> ModuleType:
    # Under a name of its own, or a plugin called xgboost.py would stand in for the library.
    name = f"cropyield_added_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path, submodule_search_locations=[str(path.parent)])
    assert spec and spec.loader
    sys.path.append(str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
