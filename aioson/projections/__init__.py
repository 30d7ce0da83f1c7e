"""Tables folded from the log. Nothing here reads the clock, the tree or a random source."""
