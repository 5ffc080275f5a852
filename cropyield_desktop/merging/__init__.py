"""Taking in another workspace's records, so that two offices can each work on a copy."""
