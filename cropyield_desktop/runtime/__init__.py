"""What every layer runs on: jobs, workers, devices, the user's folder and messages."""
