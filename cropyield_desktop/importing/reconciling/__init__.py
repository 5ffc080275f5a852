"""Comparing the rows that were read with the stored records."""
