"""The chart widget, and what is drawn on it."""
