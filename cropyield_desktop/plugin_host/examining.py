"""Finding out what an added plugin offers, by loading it in a worker, and keeping the answer for next time."""

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from cropyield_desktop.plugin import CONTRACT, Kind, Model, Setting
from cropyield_desktop.plugin_host.isolation import LOAD_LIMIT_S, PluginFailed, in_fresh_worker
from cropyield_desktop.plugin_host.loading import ModelInfo, describe_models, hooks_of, registered_models
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import user_folder

_MODEL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


@dataclass(frozen=True)
class Findings:
    """What loading a plugin showed: what it offers, or why it cannot be used."""

    models: tuple[ModelInfo, ...] = ()
    reads_weather: bool = False
    problem: str = ""


def examine(source: str, job: Job) -> Findings:
    """Load the plugin in a worker, and return what was found. A failure to load is a finding too."""
    try:
        return in_fresh_worker(partial(_examine_here, source), job, silence_limit_s=LOAD_LIMIT_S)
    except PluginFailed as failure:
        return Findings(problem=str(failure))


def save_findings(fingerprint: str, findings: Findings) -> None:
    """Keep the findings for the code that has this fingerprint, so that it need not be loaded to be listed."""
    _findings_file(fingerprint).write_text(_as_json(findings), "utf-8")


def saved_findings(fingerprint: str) -> Findings | None:
    """The findings for the code that has this fingerprint. None if it was never examined, or their file is damaged."""
    try:
        saved = json.loads(_findings_file(fingerprint).read_bytes())
    except (OSError, ValueError):
        return None
    models = tuple(_model_from_json(model) for model in saved["models"])
    return Findings(models, saved["reads_weather"], saved["problem"])


def forget_findings() -> None:
    """Have every plugin examined afresh, as is needed after a missing library was installed."""
    for file in _findings_folder().glob("*.json"):
        file.unlink(missing_ok=True)


def _examine_here(source: str, _job: Job) -> Findings:
    models = registered_models(source)
    reads_weather = bool(hooks_of(source).read_weather.get_hookimpls())
    if not models and not reads_weather:
        raise Refusal(_("it registers no model and reads no weather"))
    for model in models:
        _check_declarations(model)
    findings = Findings(tuple(describe_models(source)), reads_weather)
    # Raises here, where the plugin gets the blame, if it has declared anything that is not plain data.
    _as_json(findings)
    return findings


def _check_declarations(model: type[Model]) -> None:
    if model.contract != CONTRACT:
        raise Refusal(
            _(
                "it was written for contract {theirs}, and this version has contract {ours}",
                theirs=model.contract,
                ours=CONTRACT,
            )
        )
    if not _MODEL_NAME.fullmatch(model.name):
        raise Refusal(_("the model name {name} must be lower-case letters and digits, with hyphens", name=model.name))
    if not model.kinds or not set(model.kinds) <= set(get_args(Kind)):
        raise Refusal(_("its kinds must be cycles, regions or both"))


def _as_json(findings: Findings) -> str:
    return json.dumps(asdict(findings))


def _model_from_json(saved: dict[str, Any]) -> ModelInfo:
    kinds = tuple(saved["kinds"])
    settings = tuple(Setting(**setting) for setting in saved["settings"])
    return replace(ModelInfo(**saved), kinds=kinds, settings=settings)


def _findings_folder() -> Path:
    return user_folder("plugin notes")


def _findings_file(fingerprint: str) -> Path:
    return _findings_folder() / f"{fingerprint}.json"
