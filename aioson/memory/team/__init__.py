"""Sharing with a team: what arrives, what is in force, and what we publish."""
