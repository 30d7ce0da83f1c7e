"""The log as a whole: export, import, rebuild and redact."""
