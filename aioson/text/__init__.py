"""Users' text: limits, secrets, times, titles and search terms. Pure functions."""
