"""From a file to sheets, their headers and their cells."""
