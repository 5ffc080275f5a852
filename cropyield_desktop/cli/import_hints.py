"""An import's answers as options that can be pasted as they stand into cmd.exe, PowerShell and sh."""

import re
from typing import Literal

from cropyield_desktop.importing.answers import AnswerValue

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9-]+")


def as_option(name: str, value: AnswerValue | Literal[True]) -> str:
    """The option that gives a field of `Answers` or `Permissions` this value, such as `--date-order dmy`."""
    option = "--" + name.replace("_", "-")
    if isinstance(value, dict):
        return " ".join(f"{option.removesuffix('s')} {_quoted(f'{key}={each}')}" for key, each in value.items())
    if value is True:
        return option
    return f"{option} {_quoted(value)}"


def _quoted(text: str) -> str:
    """In double quotes, the only ones that cmd.exe knows. Of a user's text, it has only `safe_words`."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    # Even between quotes, cmd.exe takes % to begin a variable. The import knows that unit by its name too.
    return '"' + text.replace("%", "percent") + '"'
