"""Words for users: every note and error passes through `_`, so the Qt-free core can be translated."""

from collections.abc import Iterable


def _(text: str, /, **values: object) -> str:
    """Fill the named places of a message. Values are never read as templates, so users' text stays text."""
    return text.format(**values)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names joined for a sentence, cut short where there are many."""
    words = [str(name) for name in names]
    shown = ", ".join(words[:most])
    return shown if len(words) <= most else _("{names} and {count} more", names=shown, count=len(words) - most)


class Refusal(Exception):
    """Something the user can mend. Its text is shown as it is, with no traceback, and nothing was changed."""
