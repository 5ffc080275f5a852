"""What is particular to one source of files."""
