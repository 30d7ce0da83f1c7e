"""The disk: the project, its files and its git repository."""
