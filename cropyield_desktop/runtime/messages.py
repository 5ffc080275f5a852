"""Words for users: every note and error passes through `_`, so the Qt-free core can be translated."""

import json
from collections.abc import Iterable
from functools import cache
from importlib import resources

LANGUAGES = {"en": "English", "zh_TW": "繁體中文"}
_chosen = ["en"]


def choose_language(code: str) -> None:
    _chosen[0] = code if code in LANGUAGES else "en"


def language() -> str:
    return _chosen[0]


@cache
def catalogue(code: str) -> dict[str, str]:
    """From the English text of each message to its translation."""
    return (
        {}
        if code == "en"
        else json.loads((resources.files("cropyield_resources") / "translations" / f"{code}.json").read_bytes())
    )


def translated(text: str) -> str:
    return catalogue(language()).get(text, text)


def _(text: str, /, **values: object) -> str:
    """Fill the named places of a message. Values are never read as templates, so users' text stays text."""
    return translated(text).format(**values)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names joined for a sentence, cut short where there are many."""
    words = [str(name) for name in names]
    shown = _(", ").join(words[:most])
    return shown if len(words) <= most else _("{names} and {count} more", names=shown, count=len(words) - most)


class Refusal(Exception):
    """Something the user can mend. Its text is shown as it is, with no traceback, and nothing was changed."""
