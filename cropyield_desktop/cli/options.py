"""The arguments and options that commands share. Each has the name of its keyword in the Python API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from cropyield_desktop.app.limits import DEVICES, NUMBERS, WHOLE_NUMBERS
from cropyield_desktop.records.decisions import CHOICES, Matter
from cropyield_desktop.runtime.messages import Refusal, _

Decorator = Callable[[Any], Any]
_REPLACE = "replace"


def date_option(*names: str, **details: Any) -> Decorator:
    """An option that takes an ISO date."""
    return click.option(*names, type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", **details)


def number_option(flag: str, **details: Any) -> Decorator:
    """An option that takes a number within the limits of its name."""
    name = flag.removeprefix("--").replace("-", "_")
    kind = click.IntRange(*WHOLE_NUMBERS[name]) if name in WHOLE_NUMBERS else click.FloatRange(*NUMBERS[name])
    return click.option(flag, type=kind, show_default=True, **details)


def decision_option(matter: Matter, words: str) -> Decorator:
    """An option that settles all conflicts of that matter. Given again, it serves those that lack the first choice."""
    return click.option("--" + matter.replace("_", "-"), type=click.Choice(CHOICES[matter]), multiple=True, help=words)


def may_replace() -> bool:
    """Whether the running command was given --replace."""
    return click.get_current_context().meta[_REPLACE]


@contextmanager
def hinting_at_replace() -> Iterator[None]:
    """A refusal to replace a user's file names the option that answers it."""
    from cropyield_desktop.app.outputs import NotOwnOutput

    try:
        yield
    except NotOwnOutput as refusal:
        raise Refusal("\n".join([str(refusal), _("To write over it, say so with:"), "    --replace"])) from None


def output_file(*suffixes: str) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """An option's callback that refuses a file of another kind, or a user's own, before the work and not after it."""

    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"the file must end in {' or '.join(suffixes)}")
        if path and path.exists() and not may_replace():
            from cropyield_desktop.app.outputs import refuse_to_replace

            with hinting_at_replace():
                refuse_to_replace([path])
        return path

    return check


def _keep_replace(context: click.Context, _option: click.Parameter, value: bool) -> None:
    context.meta[_REPLACE] = value


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, which --help lists in this order."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def model_options(default: str) -> Decorator:
    """--model, --seed and --device. `default` says which model is used without the first."""
    model = click.option("--model", metavar="NAME", help=f"Default: {default}.")
    return together(model, number_option("--seed", default=0), DEVICE)


PATH = click.Path(path_type=Path)
WORKSPACE = click.argument("path", metavar="WORKSPACE", type=PATH)
# Eager, so that it is known when the files are checked.
REPLACE = click.option(
    "--replace",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_keep_replace,
    help="Write over a file that is not this program's own output.",
)
OUT = together(
    click.option(
        "--out", type=PATH, callback=output_file(".csv", ".xlsx"), help="Write the table to this .csv or .xlsx file."
    ),
    REPLACE,
)
ACCEPT_UNUSUAL = click.option("--accept-unusual", is_flag=True, help="Take unusual weights, areas, dates and sowings.")
AS_OF = date_option("--as-of", help="Use only what was known on this day. Default: today.")
DEVICE = click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
CYCLES_MODEL = model_options("the workspace's model, which is auto until another is chosen")
