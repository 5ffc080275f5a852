"""Fitting, validation, ranges, scores and tuning, for cycles and regions alike."""
