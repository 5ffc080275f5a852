"""The SQLite workspace: schema, reads, writes and undo. All SQL is here."""
