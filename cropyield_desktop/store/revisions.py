"""Revisions: a token for each table, which changes when the table does. They are how programs notice each other."""

import hashlib
import sqlite3
import uuid

from cropyield_desktop.records.tables import TABLES

# 48 bits: two states of one workspace will not share them.
_RECORDS_REVISION_LENGTH = 12


def read_revisions(connection: sqlite3.Connection) -> dict[str, str]:
    """The token of each table, or kind of document, that has ever been written."""
    return dict(connection.execute("SELECT table_name, revision FROM revisions"))


def mark_changed(connection: sqlite3.Connection, table_name: str) -> str:
    """Give the table a new token, and return it."""
    # Random and not counted, so that a restored file never looks like the one it replaced.
    revision = uuid.uuid4().hex
    connection.execute("INSERT OR REPLACE INTO revisions VALUES (?, ?)", (table_name, revision))
    return revision


def records_revision(revisions: dict[str, str]) -> str:
    """One token for all tables of records, from the token of each."""
    tokens = " ".join(revisions.get(table_name, "") for table_name in TABLES)
    return hashlib.sha256(tokens.encode()).hexdigest()[:_RECORDS_REVISION_LENGTH]
