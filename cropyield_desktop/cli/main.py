"""The `cropyield` command. Each command imports what it needs when it runs, so that --help is instant."""

import io
import os
import sys
from pathlib import Path

import click

from cropyield_desktop.cli import backups, forecasts, importing, plugins, records, regional, study
from cropyield_desktop.cli.common import OPTIONAL_WORKSPACE
from cropyield_desktop.runtime.messages import Refusal, _, choose_language
from cropyield_desktop.runtime.streams import ensure_streams
from cropyield_desktop.runtime.user_folder import SAFE_MODE_VARIABLE, gpu_folder, preferred_language


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cropyield-desktop")
@click.option("--safe-mode", is_flag=True, help="Start without added plugins.")
@click.pass_context
def cropyield(context: click.Context, safe_mode: bool) -> None:
    """How much a cooperative will harvest, when, and how sure that is. With no command, opens the window."""
    if safe_mode:
        os.environ[SAFE_MODE_VARIABLE] = "1"
    choose_language(preferred_language())
    if folder := gpu_folder():
        sys.path.insert(0, str(folder))
    if context.invoked_subcommand is None:
        context.invoke(open_window)


@cropyield.command("open")
@OPTIONAL_WORKSPACE
def open_window(workspace: Path | None) -> None:
    """Open the window."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Refusal(_("There is no display, so the window cannot be opened. The other commands need none."))
    from cropyield_desktop.ui.application import run

    sys.exit(run(workspace))


for module in (records, importing, forecasts, study, regional, plugins, backups):
    for command in module.COMMANDS:
        cropyield.add_command(command)


def main() -> None:
    ensure_streams()
    # Windows would otherwise write tables and notes in the local code page.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", newline="\n")
    try:
        cropyield()
    except Refusal as refusal:
        sys.exit(str(refusal))
    except OSError as error:
        sys.exit(f"{error.filename or 'cropyield'}: {error.strerror or error}")
