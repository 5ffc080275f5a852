"""One function for each thing that a user does. The window, the command line and Python scripts all come here."""
