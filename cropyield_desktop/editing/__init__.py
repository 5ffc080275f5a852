"""Changes that staff make by hand, checked as strictly as an import."""
