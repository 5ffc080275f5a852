"""Regional yields over years: forecasts, their residuals and climate scenarios."""
