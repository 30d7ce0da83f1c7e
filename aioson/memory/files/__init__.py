"""What is on the disk, drift, intents, archive and restore."""
