"""Values that are possible but unlikely. They are asked about, however they arrive, and accepted once confirmed."""
