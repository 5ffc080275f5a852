"""Finding, installing, loading, running and checking plugins."""
