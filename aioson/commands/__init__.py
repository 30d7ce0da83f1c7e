"""One module for each verb: its arguments, its call and its text."""
