"""What a result was made from, so that one that is out of date is never taken for current."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from cropyield_desktop.app.model_choice import model_version, workspace_model
from cropyield_desktop.plugin import Kind
from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.model_settings import CropSettings, load_model_settings
from cropyield_desktop.store.revisions import records_revision
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice


@dataclass(frozen=True)
class Basis:
    """The records, the date and the model behind a result."""

    revision: str
    """Of the records."""
    as_of: pd.Timestamp
    model: str | None = None
    """None for a result that needs no model, or compares several."""
    model_version: str | None = None
    kind: Kind = "cycles"
    settings: Mapping[str, CropSettings] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Records, as_of: pd.Timestamp, choice: ModelChoice) -> "Basis":
        """The basis of a result that this model of cycles makes from these records."""
        return cls(records.revision, as_of, choice.model.name, choice.model.version, settings=choice.settings)

    def is_current(self, workspace: Workspace) -> bool:
        """Whether the records, and the model's code and settings, are still what they were."""
        if workspace.records_revision() != self.revision:
            return False
        if self.model is None:
            return True
        same_settings = self.kind == "regions" or load_model_settings(workspace, self.model) == self.settings
        return same_settings and model_version(self.model, self.kind) == self.model_version

    def stamp(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table as scripts get it: rows counted from 0, and `model`, `as_of` and `revision` in its `attrs`."""
        stamped = table.reset_index(drop=True)
        stamped.attrs = {"model": self.model, "as_of": str(self.as_of.date()), "revision": self.revision}
        return stamped


@dataclass(frozen=True)
class ModelState:
    """The workspace's model, with tokens for its code and for the settings."""

    name: str
    version: str | None
    settings_revision: str | None


@dataclass(frozen=True)
class WorkspaceState:
    """Tokens that differ once any program has changed the workspace. They are cheap enough to read every second."""

    records: str
    """Their revision."""
    model: ModelState
    revisions: tuple[tuple[str, str], ...]
    """Of everything that is kept, issued outlooks, studies and the office's settings included."""


def workspace_state(workspace: Workspace, wait_s: float | None = None) -> WorkspaceState:
    """The state now. Refuses if another program goes on committing for longer than `wait_s`."""
    revisions = workspace.revisions(wait_s)
    # A stored model is only a cache, and training would otherwise set off another refresh.
    revisions.pop("models", None)
    model = workspace_model(workspace, wait_s)
    return WorkspaceState(
        records=records_revision(revisions),
        model=ModelState(model, model_version(model, "cycles"), revisions.get("model_settings")),
        revisions=tuple(sorted(revisions.items())),
    )


def changed_since_note(workspace: Workspace, revision: str | None) -> str:
    """A sentence on whether the records have changed since a kept result was made. Empty if they have not."""
    if revision is None:
        return _("An earlier version ran this, and the records may have changed since.")
    if revision != workspace.records_revision():
        return _("The records have changed since this was run.")
    return ""
