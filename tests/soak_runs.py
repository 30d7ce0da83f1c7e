"""Runs verbs for the soaks, and kills some of them at a random moment."""

import subprocess
import time

from tests.support import AIOSON

KILL_RATE = 0.2


class Runner:
    def __init__(self, folder, pick):
        self.folder, self.pick, self.usual = folder, pick, 1.0

    def run(self, *arguments, stdin=b""):
        """The finished process, or None if it was killed."""
        started, is_doomed = time.monotonic(), self.pick.random() < KILL_RATE
        try:
            done = subprocess.run(
                [AIOSON, *arguments],
                cwd=self.folder.root,
                input=stdin,
                capture_output=True,
                timeout=self.pick.uniform(0.3, 1) * self.usual if is_doomed else None,
            )
        except subprocess.TimeoutExpired:  # `run` has sent SIGKILL
            return None
        self.usual = time.monotonic() - started
        assert b"locked" not in done.stderr, (arguments, done.stderr)
        return done
