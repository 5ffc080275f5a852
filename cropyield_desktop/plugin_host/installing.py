"""Checking, installing, disabling, removing and starting plugins."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import resources
from itertools import accumulate, chain
from pathlib import Path

from cropyield_desktop.plugin_host.contract_check import check_model
from cropyield_desktop.plugin_host.discovery import (
    Plugin,
    PluginFailed,
    added_plugins,
    built_in_models,
    entry_file,
    examine,
    forget_notes,
    in_worker,
)
from cropyield_desktop.runtime.archives import unpack
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import save_preference, user_folder
from cropyield_desktop.runtime.workers import dismiss_resident_worker

CHECK_LIMIT_S = 60.0
MAX_PLUGIN_MB = 500
_NOT_COPIED = shutil.ignore_patterns(".*", "__pycache__")


def trust_warning() -> str:
    return _("A plugin is a program, and can do anything that you can. Use one only from someone you trust.")


def check_plugin(path: Path, job: Job) -> Plugin:
    """Run the contract check on a .py file, a folder or a .zip, and refuse with the cause if it fails."""
    with _staged(path) as folder:
        return _checked(folder, job)


def install_plugin(path: Path, job: Job) -> Plugin:
    """Check and install it. A plugin of the same name is updated, but only if the new one passes."""
    with _staged(path) as folder:
        checked = _checked(folder, job)
        others = [each for each in added_plugins(look=True, job=job) if each.name != checked.name]
        taken = {*built_in_models(), *(model.name for each in others for model in each.models if not each.problem)}
        if clashes := [model.name for model in checked.models if model.name in taken]:
            raise _refusal(checked.name, _("the model name {name} is already in use", name=clashes[0]))
        _delete(checked.name)
        folder.rename(user_folder("plugins") / folder.name)
    save_preference(f"disabled {checked.name}", "")
    added_plugins(look=True, job=job)
    return checked


def remove_plugin(name: str) -> str:
    found = _named(name)
    if not found.source.endswith(".py"):
        raise Refusal(_("{name} was installed with pip. Remove it with pip, or disable it.", name=found.name))
    _delete(found.name)
    return found.name


def set_disabled(name: str, disabled: bool) -> None:
    save_preference(f"disabled {_named(name).name}", "yes" if disabled else "")
    if not disabled:
        forget_notes()


def new_plugin(folder: Path) -> Path:
    """Write a working plugin with its test, named after the folder."""
    words = re.findall(r"[a-z0-9]+", folder.name.lower())
    if not words or words[0][0].isdigit():
        raise Refusal(_("Name the folder with Latin letters, such as my_model."))
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Refusal(_("{path} already exists and is not empty.", path=folder))
    folder.mkdir(parents=True, exist_ok=True)
    names = {
        "my_model": "_".join(words),
        "my-model": "-".join(words),
        "MyModel": "".join(map(str.title, words)) + "Model" * (words[-1] != "model"),
    }
    renamed = partial(re.sub, "|".join(names), lambda match: names[match[0]])
    for template in (resources.files("cropyield_resources") / "plugin_template").iterdir():
        if template.name.endswith(".txt"):
            (folder / renamed(template.name.removesuffix(".txt"))).write_text(
                renamed(template.read_text("utf-8")), "utf-8"
            )
    return folder / f"{names['my_model']}.py"


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    """A copy in a folder of the plugin's name, on the disk that it would be installed on."""
    name = path.resolve().name.removesuffix(".py").removesuffix(".zip").lstrip("._") or "plugin"
    with tempfile.TemporaryDirectory(prefix=".new-", dir=user_folder("plugins"), ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, name)
        if path.is_dir():
            files = (file for top in path.glob("[!.]*") for file in chain([top], top.rglob("*")) if file.is_file())
            if folder.is_relative_to(path.resolve()) or any(
                size > MAX_PLUGIN_MB * 1e6 for size in accumulate(file.stat().st_size for file in files)
            ):
                raise Refusal(
                    _("{path} holds more than a plugin: the limit is {limit} MB.", path=path, limit=MAX_PLUGIN_MB)
                )
            shutil.copytree(path, folder, ignore=_NOT_COPIED, copy_function=shutil.copyfile)
        elif path.is_file() and path.suffix == ".zip":
            unpack(path, folder, MAX_PLUGIN_MB)
        elif path.is_file() and path.suffix == ".py":
            folder.mkdir()
            shutil.copyfile(path, folder / path.name)
        else:
            raise Refusal(_("{path} is not a .py file, a folder or a .zip.", path=path))
        yield folder


def _checked(folder: Path, job: Job) -> Plugin:
    if not entry_file(folder).exists():
        raise _refusal(folder.name, _("it holds no Python file"))
    found = examine(Plugin(folder.name, str(entry_file(folder))), job.part(0, 0.1))
    if found.problem:
        raise _refusal(found.name, found.problem)
    for index, model in enumerate(found.models):
        try:
            in_worker(
                partial(check_model, model),
                CHECK_LIMIT_S,
                job.part(0.1, 1).step(index, len(found.models)),
                overall=True,
            )
        except PluginFailed as failure:
            raise _refusal(found.name, str(failure)) from failure
    return found


def _refusal(name: str, cause: str) -> Refusal:
    return Refusal(_("The plugin {name} cannot be used: {cause}.", name=name, cause=cause.rstrip(".")))


def _named(name: str) -> Plugin:
    """By its own name or that of one of its models."""
    plugins = added_plugins()
    found = [each for each in plugins if each.name == name] or [
        each for each in plugins if name in (model.name for model in each.models)
    ]
    if not found:
        raise Refusal(_("There is no added plugin named {name}.", name=name))
    return found[0]


def _delete(name: str) -> None:
    dismiss_resident_worker()
    folder = user_folder("plugins") / name
    folder.with_name(f"{name}.py").unlink(missing_ok=True)
    if folder.exists():
        # Moved away first, so that a file in use cannot leave half a plugin behind.
        with tempfile.TemporaryDirectory(prefix=".old-", dir=folder.parent, ignore_cleanup_errors=True) as scratch:
            folder.rename(Path(scratch, name))
