"""A project on the real disk, and the real command to run in it."""

import asyncio
import hashlib
import json
import os
import pty
import resource
import select
import sqlite3
import subprocess
import sys
import termios
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import rfc8785

from aioson import Memory
from aioson.projections.schema import TABLES

REPOSITORY = Path(__file__).parent.parent
AIOSON = str(Path(sys.executable).with_name("aioson"))
STORE = ".aioson/runtime/events.sqlite"
FEATURES = ".aioson/context/features.md"
CONFIG = ".aioson/config/learning-loop.json"
INDEX = ".aioson/brains/_index.json"
COPY = ".git/aioson/events.jsonl"
AS_AGENT = {"AIOSON_RUNTIME_HOOK": "1"}


def today():
    return datetime.now(UTC).date().isoformat()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def rehashed(events):
    """The chain of the format's description, written with none of our code."""
    previous = ""
    for event in events:
        digest = event.get("datahash") or hashlib.sha256(rfc8785.dumps(event["data"])).hexdigest()
        values = [event[key] for key in ("source", "sequence", "id", "type", "subject", "time")]
        previous = hashlib.sha256("\n".join([previous, *values, digest]).encode()).hexdigest()
        yield {**event, "hash": previous}


def exported(project, *flags):
    return [json.loads(line) for line in project.run("events:export", *flags).stdout.splitlines()]


def capped(seconds=60):
    """For `preexec_fn`: work that grows faster than its input runs into these limits."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (768 << 20, 768 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return limit


def obeying_permissions():
    """Root ignores a read-only folder unless it gives up CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        import ctypes

        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0  # PR_CAPBSET_DROP


class Terminal:
    def __init__(self, folder, *command, **env):
        self.end, inner = pty.openpty()
        termios.tcsetwinsize(inner, (40, 200))
        env = {**os.environ, "TERM": "xterm", **env}
        self.process = subprocess.Popen(
            command, cwd=folder.root, env=env, preexec_fn=lambda: os.login_tty(inner)
        )
        os.close(inner)

    def type(self, keys):
        os.write(self.end, keys.encode())

    def read(self, until=None):
        shown = b""
        while not (until and shown.endswith(until.encode())):
            assert select.select([self.end], [], [], 20)[0], shown
            try:
                shown += os.read(self.end, 1)
            except OSError:  # the process has ended
                break
            if shown.endswith(b"\x1b[6n"):  # a program asks where the cursor is
                self.type("\x1b[1;1R")
        return shown.decode()


class Folder:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def run(self, *arguments, code=0, stdin="", env=None, cwd=".", failing=False, **options):
        done = subprocess.run(
            [AIOSON, *arguments],
            cwd=self.root / cwd,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=120,
            **options,
        )
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        assert code in (None, done.returncode), done.out + done.err
        assert failing or "distillation failed" not in done.err, done.err
        assert "Traceback" not in done.err and "fault in aioson" not in done.out + done.err
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)

    def refusal(self, *arguments, **options):
        reply = self.json(*arguments, code=1, **options)
        assert reply["ok"] is False
        return reply["reason"], reply["message"]

    def start(self, *arguments):
        pipe = subprocess.PIPE
        return subprocess.Popen([AIOSON, *arguments], cwd=self.root, stdout=pipe, stderr=pipe)

    def memory(self):
        return Memory(self.root, on_notice=lambda text: None)

    def serve(self, conversation, cwd=".", env=None):
        """The SDK's client against a real server process. `call` gives a result or an error's text."""
        from mcp import Client, StdioServerParameters

        async def main():
            parameters = StdioServerParameters(
                command=AIOSON, args=["mcp"], cwd=self / cwd, env={**os.environ, **(env or {})}
            )
            async with Client(parameters) as client:

                async def call(tool, **arguments):
                    result = await client.call_tool(tool, arguments)
                    assert len(result.content[0].text) <= 20_000
                    return result.content[0].text if result.is_error else result.structured_content

                return await conversation(client, call)

        return asyncio.run(main())

    def worktree(self, name="side"):
        self.git("worktree", "add", "-q", "--detach", str(self.root.parent / name))
        return Folder(self.root.parent / name)

    def python(self, script, **options):
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=self.root, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def git(self, *arguments):
        return subprocess.check_output(
            ["git", *arguments], cwd=self.root, stderr=subprocess.STDOUT, text=True
        )

    def commit(self, *options):
        self.git("add", "-A")
        self.git("commit", "-qm", "change", *options)

    def write(self, path, content):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return self / path

    def read(self, path):
        return (self / path).read_bytes().decode()

    def rule(self, slug, text="Some rule.\n"):
        return self.write(f".aioson/rules/{slug}.md", text)

    def brain(self, slug, **nodes):
        listed = [{"id": id, "title": "A node", "s": summary} for id, summary in nodes.items()]
        return self.write(f".aioson/brains/{slug}.brain.json", json.dumps({"nodes": listed}))

    def devlog(self, name, *bullets, header="agent: dev"):
        body = "".join(f"- {bullet}\n" for bullet in bullets)
        return self.write(
            f"aioson-logs/devlog-{name}.md", f"---\n{header}\n---\n\n## Learnings\n{body}"
        )

    def learn(self, title, sessions=1, **fields):
        with self.memory() as memory:
            for number in range(sessions):
                added = memory.add_learning(title, session_id=f"s{number}", **fields)
        return added.id

    def close(self, *features, failing=False, **options):
        with self.memory() as memory:
            closes = [memory.close_feature(it, "PASS", **options) for it in features]
        assert [bool(it.distillation_error) for it in closes] == [failing] * len(closes), closes
        return closes[-1]

    def sql(self, query, *values):
        with closing(sqlite3.connect(self / STORE)) as db, db:
            return db.execute(query, values).fetchall()

    def tamper(self, script):
        drops = "".join(
            f"DROP TRIGGER IF EXISTS stored_events_no_{it};"
            for it in ("update", "delete", "replace")
        )
        with closing(sqlite3.connect(self / STORE)) as db:
            db.executescript(drops + script)

    def tables(self):
        keys = {name: table.key for name, table in TABLES.items()} | {"search_index": ("rowid",)}
        return {
            name: self.sql(f"SELECT * FROM {name} ORDER BY {', '.join(key)}")
            for name, key in keys.items()
        }

    def events(self, type=None):
        with self.memory() as memory:
            return list(memory.events(types=[type] if type else []))

    def chain(self, target):
        query = "SELECT event_type FROM evolution_log WHERE target_type = ? AND target_id = ? ORDER BY place"
        return [what for (what,) in self.sql(query, *target.split(":", 1))]

    def status(self, id):
        return self.sql("SELECT status FROM project_learnings WHERE learning_id = ?", id)[0][0]

    def files(self, below=".aioson"):
        """Every file but our own, with its bytes."""
        found = (path for path in (self / below).rglob("*") if path.is_file())
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in found
            if "runtime" not in path.relative_to(self.root).parts
        }

    def found(self, query, **options):
        with self.memory() as memory:
            return [hit.id for hit in memory.search(query, **options).results]

    def warnings(self):
        with self.memory() as memory:
            checks = memory.doctor().checks
        return {
            it.id.split(":")[1]: [item["slug"] for item in it.items] for it in checks if not it.ok
        }

    def assert_sound(self):
        """The chain holds, the tables are a fresh fold, and the log agrees with the disk."""
        with self.memory() as memory:
            result = memory.verify()
        assert (result.problems, result.drift) == ([], [])
