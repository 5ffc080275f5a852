"""Yields, harvest dates, supply and the evidence for them."""
