"""Runs a verb, and at its Nth step kills the process or makes that step fail.

usage: saboteur.py kill|fail N VERB...
A step is a call that changes the disk, or a commit. Exit code 9 says that there was no Nth.
"""

import errno
import os
import signal
import sqlite3
import sys

from aioson.cli import run

mode, left = sys.argv[1], int(sys.argv[2])


def step(error):
    global left
    left -= 1
    if left == 0:
        if mode == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise error


def sabotaged(call, error):
    def wrapper(*arguments, **options):
        step(error)
        result = call(*arguments, **options)
        if mode == "kill":
            step(error)
        return result

    return wrapper


full = sqlite3.OperationalError("database or disk is full")
full.sqlite_errorcode = sqlite3.SQLITE_FULL


class Connection(sqlite3.Connection):
    commit = sabotaged(sqlite3.Connection.commit, full)


connect = sqlite3.connect
sqlite3.connect = lambda *arguments, **options: connect(*arguments, factory=Connection, **options)
for name in ("rename", "replace", "fsync", "mkdir"):
    setattr(
        os, name, sabotaged(getattr(os, name), OSError(errno.ENOSPC, "No space left on device"))
    )

code = run(sys.argv[3:])
sys.exit(9 if left > 0 else code)
