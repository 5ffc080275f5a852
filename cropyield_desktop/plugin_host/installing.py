"""What a user does with plugins: start a new one, check, install, disable and remove."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import resources
from itertools import accumulate
from pathlib import Path

from cropyield_desktop.plugin_host.contract_check import check_model
from cropyield_desktop.plugin_host.discovery import Plugin, added_plugins, built_in_models, name_clash, save_disabled
from cropyield_desktop.plugin_host.examining import examine, forget_findings
from cropyield_desktop.plugin_host.isolation import CHECK_LIMIT_S, PluginFailed, in_fresh_worker
from cropyield_desktop.plugin_host.sources import entry_file, fingerprint_data_files, is_file, plugins_folder
from cropyield_desktop.runtime.archives import BYTES_PER_MB, unpack
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.workers import dismiss_resident_worker

# A judgement: room for trained weights, while a folder that was chosen by mistake is not copied whole.
MAX_PLUGIN_MB = 500
# Of the progress bar, roughly. The contract check takes the rest.
_LOADING_SHARE = 0.1
_NOT_COPIED = shutil.ignore_patterns(".*", "__pycache__")


def trust_warning() -> str:
    """The words to show before a plugin's code is first run."""
    return _("A plugin is a program, and can do anything that you can. Use one only from someone you trust.")


def check_plugin(path: Path, job: Job) -> Plugin:
    """Run the contract check on a .py file, a folder or a .zip. Returns the plugin, or refuses with the cause."""
    with _staged(path) as folder:
        return _checked(folder, job)


def install_plugin(path: Path, job: Job) -> Plugin:
    """Check it, install it and return it. A plugin of the same name is updated, but only if the new one passes."""
    with _staged(path) as folder:
        fingerprint_data_files(folder)
        plugin = _checked(folder, job)
        clash = name_clash(plugin.models, _model_names_outside(plugin.name, job))
        if clash:
            raise _unusable(plugin.name, clash)
        _delete(plugin.name)
        folder.rename(plugins_folder() / folder.name)
    save_disabled(plugin.name, False)
    # Examined now in its own place, so that its models are in every list at once.
    added_plugins(examine_new=True, job=job)
    return plugin


def remove_plugin(name: str) -> str:
    """Delete the plugin that has this name, or a model of this name. Returns the plugin's name."""
    plugin = _find_plugin(name)
    if not is_file(plugin.source):
        raise Refusal(_("{name} was installed with pip. Remove it with pip, or disable it.", name=plugin.name))
    _delete(plugin.name)
    return plugin.name


def set_disabled(name: str, disabled: bool) -> None:
    """Disable or enable a plugin, by its name or a model's. Enabling also retries the plugins that were set aside."""
    save_disabled(_find_plugin(name).name, disabled)
    if not disabled:
        forget_findings()


def new_plugin(folder: Path) -> Path:
    """Write a working plugin with its test, named after the folder. Returns the path of the plugin's file."""
    names = _names_for_template(folder.name)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Refusal(_("{path} already exists and is not empty.", path=folder))

    def renamed(text: str) -> str:
        return re.sub("|".join(names), lambda match: names[match[0]], text)

    folder.mkdir(parents=True, exist_ok=True)
    for template in (resources.files("cropyield_resources") / "plugin_template").iterdir():
        if template.name.endswith(".txt"):
            file = folder / renamed(template.name.removesuffix(".txt"))
            file.write_text(renamed(template.read_text("utf-8")), "utf-8")
    return folder / renamed("my_model.py")


def _names_for_template(folder_name: str) -> dict[str, str]:
    """What replaces the template's names for its module, its model and its class."""
    words = re.findall(r"[a-z0-9]+", folder_name.lower())
    if not words or words[0][0].isdigit():
        raise Refusal(_("Name the folder with Latin letters, such as my_model."))
    class_words = words if words[-1] == "model" else [*words, "model"]
    return {
        "my_model": "_".join(words),
        "my-model": "-".join(words),
        "MyModel": "".join(word.title() for word in class_words),
    }


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    """A copy in a folder of the plugin's name, on the disk that it would be installed on."""
    # A leading dot or underscore would hide it from the list of plugins.
    name = path.resolve().name.removesuffix(".py").removesuffix(".zip").lstrip("._") or "plugin"
    with _hidden_folder(".new-") as scratch:
        folder = scratch / name
        if path.is_dir():
            _copy_folder(path, folder)
        elif path.is_file() and path.suffix == ".zip":
            unpack(path, folder, MAX_PLUGIN_MB)
        elif path.is_file() and path.suffix == ".py":
            folder.mkdir()
            shutil.copyfile(path, folder / path.name)
        else:
            raise Refusal(_("{path} is not a .py file, a folder or a .zip.", path=path))
        yield folder


@contextmanager
def _hidden_folder(prefix: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=prefix, dir=plugins_folder(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _copy_folder(original: Path, copy: Path) -> None:
    would_copy_itself = copy.is_relative_to(original.resolve())
    if would_copy_itself or _is_too_large(original):
        raise Refusal(
            _("{path} holds more than a plugin: the limit is {limit} MB.", path=original, limit=MAX_PLUGIN_MB)
        )
    # Without permissions, so that a plugin from a read-only stick can be removed later.
    shutil.copytree(original, copy, ignore=_NOT_COPIED, copy_function=shutil.copyfile)


def _is_too_large(folder: Path) -> bool:
    """Counting stops at the limit, since the folder may be a whole disk."""
    running_totals = accumulate(file.stat().st_size for file in _visible_files(folder))
    return any(total > MAX_PLUGIN_MB * BYTES_PER_MB for total in running_totals)


def _visible_files(folder: Path) -> Iterator[Path]:
    for entry in folder.glob("[!.]*"):
        if entry.is_file():
            yield entry
        else:
            yield from (path for path in entry.rglob("*") if path.is_file())


def _checked(folder: Path, job: Job) -> Plugin:
    """The plugin in that folder, once it has loaded and each of its models has passed the contract check."""
    name = folder.name
    source = entry_file(folder)
    if not source.exists():
        raise _unusable(name, _("it holds no Python file"))
    findings = examine(str(source), job.part(0, _LOADING_SHARE))
    if findings.problem:
        raise _unusable(name, findings.problem)
    checking = job.part(_LOADING_SHARE, 1)
    for index, model in enumerate(findings.models):
        step = checking.step(index, len(findings.models))
        try:
            in_fresh_worker(partial(check_model, model), step, time_limit_s=CHECK_LIMIT_S)
        except PluginFailed as failure:
            raise _unusable(name, str(failure)) from failure
    return Plugin(name, str(source), models=findings.models, reads_weather=findings.reads_weather)


def _model_names_outside(plugin_name: str, job: Job) -> set[str]:
    """The names that built-in models and other plugins have taken. A disabled plugin keeps its names."""
    others = [plugin for plugin in added_plugins(examine_new=True, job=job) if plugin.name != plugin_name]
    added_names = {model.name for plugin in others if not plugin.problem for model in plugin.models}
    return set(built_in_models()) | added_names


def _unusable(name: str, cause: str) -> Refusal:
    return Refusal(_("The plugin {name} cannot be used: {cause}.", name=name, cause=cause.rstrip(".")))


def _find_plugin(name: str) -> Plugin:
    """By its own name, or else that of one of its models."""
    plugins = added_plugins()
    for plugin in plugins:
        if plugin.name == name:
            return plugin
    for plugin in plugins:
        if any(model.name == name for model in plugin.models):
            return plugin
    raise Refusal(_("There is no added plugin named {name}.", name=name))


def _delete(name: str) -> None:
    # Windows cannot delete what a process has open.
    dismiss_resident_worker()
    (plugins_folder() / f"{name}.py").unlink(missing_ok=True)
    folder = plugins_folder() / name
    if folder.exists():
        # Moved away first, so that a file in use cannot leave half a plugin behind.
        with _hidden_folder(".old-") as scratch:
            folder.rename(scratch / name)
