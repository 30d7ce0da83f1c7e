"""Puts our entries into each agent's own files, and takes them out again."""
