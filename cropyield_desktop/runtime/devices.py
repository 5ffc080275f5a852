"""Whether a GPU can be used."""

import ctypes
import sys
from functools import cache

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import gpu_folder


def gpu_problem() -> str | None:
    """Why no GPU can be used, or None if one can."""
    # The driver first: importing torch takes seconds, and most offices have no card to find.
    if not _has_nvidia_driver():
        return _("No NVIDIA card with a working driver was found.")
    import torch

    if not torch.backends.cuda.is_built():
        return _("This installation has no GPU support.")
    if not torch.cuda.is_available():
        return _("No NVIDIA card with a working driver was found.")
    if failure := _failure_of_a_trial():
        return _("The card cannot be used: {cause}", cause=failure)
    return None


def device_summary() -> str:
    """A sentence or two for the user: where models train, and if not on a GPU, why."""
    problem = gpu_problem()
    if problem is None:
        import torch

        card = torch.cuda.get_device_name()
        return _("The networks train on {card}, and the other models on the CPU where that is faster.", card=card)
    sentences = [_("Training on the CPU. {cause}", cause=problem)]
    if gpu_folder():
        sentences.append(_("GPU support was added from a file."))
    return " ".join(sentences)


@cache
def _failure_of_a_trial() -> str | None:
    """What torch says if a small product fails, as on a card that is available but that this build has no code for."""
    import torch

    try:
        matrix = torch.ones(8, 8, device="cuda")
        (matrix @ matrix).sum().item()
    except RuntimeError as error:
        return str(error).splitlines()[0]
    return None


@cache
def _has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
