"""People's words for how a crop stands."""

import re

from cropyield_desktop.importing.reading.vocabulary import synonym, vocabulary, words_among

GROWING = "growing"
PLANNED = "planned"
DONE = "done"
CANCELLED = "cancelled"
LOSSES = ("failed", "abandoned")
# 颱風全毀 gives the cause and the loss. A longer remark may well be about an earlier sowing. A judgement.
_MOST_CHARACTERS_FOR_LOSS = 6
_END_OF_CLAUSE = re.compile(r"[,;:(，；：（]|\s[-–]\s")
_FILLER = re.compile(r"(?i)\b(?:still|now|all|fully)\b|仍在?|還在|全部")


def status_named(text: str) -> str | None:
    """One of `OUTCOMES` or of the vocabulary's statuses, if the text says no more than that."""
    if status := synonym("outcomes", text) or synonym("statuses", text):
        return status
    return _whole_loss_in(text) if len(text) <= _MOST_CHARACTERS_FOR_LOSS and not text.isascii() else None


def status_in(text: str) -> str | None:
    """As `status_named`, for a column that is known to hold them. There a remark may follow, or a cause lead."""
    first_clause = _END_OF_CLAUSE.split(text, maxsplit=1)[0]
    return status_named(text) or status_named(_FILLER.sub("", first_clause)) or _whole_loss_in(text)


def loss_in(text: str) -> str | None:
    """The one of `LOSSES` for which the text has a word."""
    return next((name for name in LOSSES if words_among(text, [name, *vocabulary()["outcomes"][name]])), None)


def _whole_loss_in(text: str) -> str | None:
    """Not "lost 10%", "some dead plants" or 未全毀."""
    loss = loss_in(text)
    if loss is None:
        return None
    beside = re.sub("|".join(vocabulary()["outcomes"][loss]), " ", text)
    return None if re.search(r"\d", beside) or words_among(beside, vocabulary()["hedges"]) else loss
