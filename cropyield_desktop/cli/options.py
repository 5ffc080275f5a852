"""The arguments and options that commands share. Each has the name of its keyword in the Python API."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cropyield_desktop.app.limits import DEVICES, NUMBERS, WHOLE_NUMBERS

Decorator = Callable[[Any], Any]


def date_option(*names: str, **details: Any) -> Decorator:
    """An option that takes an ISO date."""
    return click.option(*names, type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", **details)


def number_option(flag: str, **details: Any) -> Decorator:
    """An option that takes a number within the limits of its name."""
    name = flag.removeprefix("--").replace("-", "_")
    kind = click.IntRange(*WHOLE_NUMBERS[name]) if name in WHOLE_NUMBERS else click.FloatRange(*NUMBERS[name])
    return click.option(flag, type=kind, show_default=True, **details)


def ending_in(*suffixes: str) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """An option's callback that refuses a file of any other kind, before the work and not after it."""

    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"the file must end in {' or '.join(suffixes)}")
        return path

    return check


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
OUT = click.option(
    "--out", type=PATH, callback=ending_in(".csv", ".xlsx"), help="Write the table to this .csv or .xlsx file."
)
AS_OF = date_option("--as-of", help="Use only what was known on this day. Default: today.")
DEVICE = click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
CYCLES_MODEL = model_options("the workspace's model, which is auto until another is chosen")
