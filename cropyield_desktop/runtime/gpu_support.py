"""GPU support added from a file: the CUDA build of the pinned torch, unpacked into the user's folder."""

import platform
import re
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

from cropyield_desktop.runtime.archives import unpack
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import (
    GPU_PREFERENCE,
    TORCH_VERSION,
    gpu_folder,
    save_preference,
    user_folder,
)

# A judgement: a CUDA build unpacks to some gigabytes, and this is well above that.
_MAX_UNPACKED_MB = 12_000
# Short, because torch's own paths are long and Windows limits the whole.
_FOLDER_NAME_DIGITS = 8
# Of the progress bar, roughly: where unpacking ends, and where the bar waits during the trial.
_UNPACKED_FRACTION = 0.9
_TRIAL_FRACTION = 0.95
# A judgement: the first import of a CUDA build reads gigabytes, perhaps past a virus scanner.
_TRIAL_LIMIT_S = 180
_CANCEL_POLL_S = 0.5
# Trains a step with the torch in the given folder, and prints the name of the card if there is one.
_TRIAL_SCRIPT = """
import sys
sys.path.insert(0, sys.argv[1])
import torch
assert torch.__file__.startswith(sys.argv[1]), "the wheel holds no torch"
has_card = torch.cuda.is_available()
for device in ["cpu", "cuda"] if has_card else ["cpu"]:
    outputs, _state = torch.nn.LSTM(2, 2).to(device)(torch.ones(3, 1, 2, device=device))
    outputs.sum().backward()
print(torch.cuda.get_device_name() if has_card else "")
"""


def wanted_wheel() -> str:
    """The name of the official file, with * for its CUDA version."""
    return f"torch-{TORCH_VERSION}+cu*-{_wheel_tags()}.whl"


def add_gpu_support(wheel: Path, job: Job) -> str:
    """Returns the name of the card that it can use, or an empty text. Unless the wheel works, what was there stays."""
    if not _name_fits(wheel.name):
        raise Refusal(
            _("{name} does not fit this installation. It needs {wanted}", name=wheel.name, wanted=wanted_wheel())
        )
    folder = user_folder("gpu") / uuid.uuid4().hex[:_FOLDER_NAME_DIGITS]
    try:
        unpack(wheel, folder, _MAX_UNPACKED_MB, job.part(0, _UNPACKED_FRACTION))
        card = _try_out(folder, job)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    save_preference(GPU_PREFERENCE, folder.name)
    _delete_unused_folders()
    return card


def remove_gpu_support() -> None:
    """Go back to the torch that came with the product, from the next start."""
    save_preference(GPU_PREFERENCE, "")
    _delete_unused_folders()


def _wheel_tags() -> str:
    """The Python and the system that a wheel must be for, with * where any text will do."""
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    system = "win_amd64" if sys.platform == "win32" else f"*linux*_{platform.machine()}"
    return f"{python}-{python}-{system}"


def _name_fits(file_name: str) -> bool:
    # Any build will do, or none: PyPI's names have none. A browser may have saved the plus sign as %2B.
    build = r"((\+|%2B)\w+)?"
    tags = re.escape(_wheel_tags()).replace(r"\*", ".*")
    second_download = r"( \(\d+\))?"
    return bool(re.fullmatch(rf"torch-{re.escape(TORCH_VERSION)}{build}-{tags}{second_download}\.whl", file_name))


def _delete_unused_folders() -> None:
    for folder in user_folder("gpu").iterdir():
        # Windows cannot delete a library that is loaded. What is left now goes next time.
        if folder != gpu_folder() and str(folder) not in sys.path:
            shutil.rmtree(folder, ignore_errors=True)


def _try_out(folder: Path, job: Job) -> str:
    """The card that the torch in this folder finds, or an empty text. It runs in a child process, which may crash."""
    with subprocess.Popen(
        [sys.executable, "-I", "-X", "utf8", "-c", _TRIAL_SCRIPT, str(folder)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as child:
        try:
            printed, errors = _wait_for(child, job)
        finally:
            child.kill()
    if child.returncode:
        cause = errors.strip().splitlines()[-1] if errors.strip() else child.returncode
        raise Refusal(_("That wheel does not work here, so nothing was changed: {cause}", cause=cause))
    return printed.strip()


def _wait_for(child: subprocess.Popen[str], job: Job) -> tuple[str, str]:
    """What the child wrote to its standard output and its standard error."""
    deadline = time.monotonic() + _TRIAL_LIMIT_S
    while time.monotonic() < deadline:
        job.report(_TRIAL_FRACTION, _("Trying it out"))
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=_CANCEL_POLL_S)
    raise Refusal(_("it gave no answer within {seconds:g} seconds", seconds=_TRIAL_LIMIT_S))
