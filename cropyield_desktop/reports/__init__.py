"""Tables and documents that leave the product."""
