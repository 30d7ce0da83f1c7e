"""One hook for every agent. It runs for each file and command, so it imports late."""
