"""The first paper's experiments, run on a workspace's own records."""
