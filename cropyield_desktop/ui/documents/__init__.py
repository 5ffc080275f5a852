"""PDFs, made of the window's own charts and tables."""
