"""Finding, fitting and saving model plugins."""
