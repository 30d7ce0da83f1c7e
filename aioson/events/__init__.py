"""Events, their hash chain, and the store that holds the log."""
