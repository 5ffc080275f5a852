"""Model input, for cycles and for regions."""
