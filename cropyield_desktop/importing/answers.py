"""What an import cannot settle alone: faulty rows, questions, and the user's answers to them."""

from dataclasses import dataclass, field

from cropyield_desktop.runtime.messages import Refusal, _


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
