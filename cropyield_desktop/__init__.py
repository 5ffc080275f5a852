"""Offline harvest forecasts for a farm cooperative."""
