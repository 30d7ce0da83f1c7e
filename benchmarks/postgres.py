"""A throwaway PostgreSQL server on a free loopback port, for the benchmark and the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

OWNER, PASSWORD = "owner", "swordfish-8f3a"


def _programs() -> Path | None:
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(it).resolve().parent for it in found if it), None)


def lacking() -> str | None:
    if not _programs():
        return "PostgreSQL's server is not installed"
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        return "the extra `aioson[postgres]` is not installed"
    return None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Database(NamedTuple):
    port: int
    name: str

    def url(self, user: str = OWNER, password: str = PASSWORD) -> str:
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{self.name}"

    def connect(self, user: str = OWNER) -> Any:
        import psycopg

        return psycopg.connect(self.url(user), autocommit=True)

    def sql(self, statement: str, *values: object, user: str = OWNER) -> list[tuple[Any, ...]]:
        with self.connect(user) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []


class Server:
    def __init__(self, folder: Path, settings: tuple[str, ...]) -> None:
        self.folder, self.port, self.is_up = folder, free_port(), False
        self._user = None
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self._user = "nobody"
            shutil.chown(folder, self._user)
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        access = ("-U", OWNER, "-A", "scram-sha-256", "--pwfile=password")
        self._run("initdb", *access, "-E", "UTF8", "--no-locale", "--no-sync")
        place = (f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''")
        with (folder / "data/postgresql.conf").open("a") as file:
            file.write("\n".join((*place, *settings, "")))

    def _run(self, program: str, *arguments: str) -> None:
        command = [f"{_programs()}/{program}", "-D", "data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, user=self._user, env={"LC_ALL": "C"}, capture_output=True
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stderr.decode()}")

    def start(self) -> None:
        if not self.is_up:
            self._run("pg_ctl", "-l", "log", "start")
            self.is_up = True

    def kill(self) -> None:
        """As a crash does: nothing is finished, and the next start has to recover."""
        if self.is_up:
            self._run("pg_ctl", "-m", "immediate", "stop")
            self.is_up = False

    def database(self, copy_of: Database | None = None) -> Database:
        name, template = f"db_{uuid4().hex}", copy_of.name if copy_of else "template1"
        Database(self.port, "postgres").sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        return Database(self.port, name)


@contextmanager
def running(*settings: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="aioson-postgres-") as folder:
        server = Server(Path(folder), settings)
        try:
            server.start()
            yield server
        finally:
            server.kill()
