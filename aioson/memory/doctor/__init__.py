"""Doctor and its checks."""
