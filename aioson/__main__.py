"""The `aioson` command. Start-up is most of what a verb costs, so it is kept short."""

import gc
import os
import sys


def main() -> None:
    gc.disable()  # imports make many objects and no garbage; `cli` turns it on again
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from aioson.agents.hook.main import handle_stdin

        words = " ".join(sys.argv[2:]).replace("=", " ").split()
        handle_stdin(words[words.index("--client") + 1] if "--client" in words[:-1] else None)
        code = 0
    else:
        from aioson.cli import run

        code = run(sys.argv[1:])
    # The store is closed and the output flushed. Unloading modules would add a tenth to a verb.
    if sys.gettrace() is None and sys.getprofile() is None:
        os._exit(code)
    sys.exit(code)


if __name__ == "__main__":
    main()
