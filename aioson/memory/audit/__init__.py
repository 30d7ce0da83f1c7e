"""What was there and what happened: list, history, verify, replay and the report."""
