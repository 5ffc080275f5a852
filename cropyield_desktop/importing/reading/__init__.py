"""From a file's bytes to sheets, headers and typed cells."""
