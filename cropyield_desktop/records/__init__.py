"""What the records are and mean: tables, cycles, what was known on a date, plausibility, units and dates."""
