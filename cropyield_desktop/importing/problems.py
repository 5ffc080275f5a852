"""What an import cannot settle alone: faulty rows, questions, and the user's answers to them."""

from dataclasses import dataclass, field

import pandas as pd

from cropyield_desktop.messages import Refusal, _

# Rows carry their sheet and row number, as sheet * ROWS_PER_SHEET + row, in this column. Headers are stripped of
# spaces, so its name is no user's.
ORIGIN = " origin"
ROWS_PER_SHEET = 2**32


@dataclass(frozen=True)
class Answers:
    """What a file leaves open. `station`, `plot` and `crop` serve files that name none."""

    station: str | None = None
    plot: str | None = None
    crop: str | None = None
    kind: str | None = None
    month: str | None = None
    units: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """From a header, or a position counted from 1, to a meaning with an optional unit, such as `rainfall (inch)`."""


@dataclass(frozen=True)
class Permissions:
    skip_faulty: bool = False
    accept_yields: bool = False
    overwrite: bool = False
    """Whether the files may replace what was corrected in the app."""


class Question(Refusal):
    """The file can be read in more than one way. `answer` names the field of `Answers` that settles it."""

    def __init__(self, text: str, answer: str, example: str) -> None:
        option = f"--{answer.replace('_', '-').replace('columns', 'column')} {example}"
        super().__init__(_("{question} Settle it with {option}.", question=text, option=option))
        self.text, self.answer = text, answer


@dataclass(frozen=True)
class Fault:
    origin: int
    column: str
    value: str
    reason: str


def faults_in(rows: pd.DataFrame, column: str, reason: str) -> list[Fault]:
    """One fault for each of these rows, quoting its value in that column."""
    values = rows[column].dt.date if rows[column].dtype.kind == "M" else rows[column]
    texts = values.astype(object).where(values.notna(), "")
    return [Fault(origin, column, str(text), reason) for origin, text in zip(rows[ORIGIN], texts, strict=True)]
