"""What was known on a date, as model input."""
