"""How a DataFrame that passes between packages declares its columns."""

Columns = dict[str, str]
"""Each column's name and meaning, in order. Declare it as `NAME_COLUMNS: Columns`, beside what makes the frame.

The tests compare each declaration with a real frame. The tables of records are declared in `tables.TABLES`.
"""
