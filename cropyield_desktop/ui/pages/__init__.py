"""The pages of the sidebar, their tabs, and the parts that they share."""
