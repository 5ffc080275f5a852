"""Reaching into a workspace file past the product."""

import contextlib
import sqlite3


def run_sql(path, statement, *values):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as raw:
        return raw.execute(statement, values).fetchall()
