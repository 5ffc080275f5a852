"""What more than one built-in model uses."""
