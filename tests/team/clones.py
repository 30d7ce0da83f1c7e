"""Clones of one project, and the carriers that take their events to each other."""

import hashlib
import json
import shutil
import subprocess
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import rfc8785

from tests.support import STORE, Folder, jsonl

TEAM = ".aioson/team"
COLUMNS = (
    "learning_id, type, kind, title, evidence, status, frequency, feature_slug, promoted_to,"
    " created_at, updated_at"
)


def person(name):
    return f"{name} <{name.lower()}@example.com>"


def digest_of(data):
    return hashlib.sha256(rfc8785.dumps(data)).hexdigest()


def sealed(line):
    """The line with the hash that its content and its `prevhash` give."""
    values = [line[key] for key in ("prevhash", "source", "sequence", "id", "type", "subject")]
    values += [line["time"], line.get("datahash") or digest_of(line["data"])]
    return {**line, "hash": hashlib.sha256("\n".join(values).encode()).hexdigest()}


def forged(line, **changes):
    """A new event of a stranger's, made after this one."""
    return sealed({**line, "source": uuid4().urn, "id": str(uuid4()), **changes})


class Clone(Folder):
    @cached_property
    def api(self):
        """It stays open, as that of an MCP server does."""
        return self.memory()

    def add(self, title, session=None, **fields):
        return self.api.add_learning(title, session_id=session, **fields).id

    def inherit(self, name):
        """Start from a log that release 0.1.0 wrote."""
        with (Path(__file__).parent / f"release_0_1/{name}.jsonl").open("rb") as file:
            self.api.import_events(file)

    def learnings(self, columns=COLUMNS):
        self.api.list_learnings()
        if not (self / STORE).exists():
            return []
        return self.sql(f"SELECT {columns} FROM project_learnings ORDER BY learning_id")

    def state(self):
        return self.learnings(), self.api.team_status().digest

    def skipped(self):
        return [it.path for it in self.api.team_status().skipped]

    def story(self, target):
        return [(it.what, it.reason) for it in self.api.history(target).entries]

    def team_files(self):
        return dict(sorted(self.files(TEAM).items()))

    def lines(self):
        found = (json.loads(it) for raw in self.team_files().values() for it in raw.splitlines())
        return sorted(found, key=lambda it: (it["source"], it["sequence"]))

    def plant(self, content):
        """A team file that no aioson wrote, of these lines or bytes."""
        path = f"{TEAM}/2026/ab/{uuid4().hex}.jsonl"
        self.write(path, jsonl(content) if isinstance(content, list) else content)
        return path

    def save(self):
        if self.git("status", "--porcelain"):
            self.commit()

    def pull(self, branch="main"):
        """The files in conflict. Each is settled by taking the other side."""
        self.save()
        try:
            self.git("pull", "-q", "--no-rebase", "--no-edit", "origin", branch)
        except subprocess.CalledProcessError as error:
            conflicts = self.git("diff", "--name-only", "--diff-filter=U").splitlines()
            assert conflicts and TEAM not in "".join(conflicts), error.output
            for path in conflicts:
                if f" 3\t{path}" in self.git("ls-files", "--unmerged", path):
                    self.git("checkout", "--theirs", "--", path)
                else:
                    (self / path).unlink(missing_ok=True)
            self.commit()
            return conflicts
        return []

    def push(self):
        conflicts = self.pull()
        self.git("push", "-q", "origin", "HEAD:main")
        return conflicts


class Team(ExitStack):
    """A carrier has `join`, `exchange` for some of the news, and `settle` for all of it."""

    def __init__(self, root, **options):
        super().__init__()
        self.root, self.clones = root, []
        self.first = Clone(root / "first")
        (self.first / ".aioson").mkdir()
        self.first.rule("auth", "Check the audience.\n")
        with self.first.memory() as memory:
            memory.init(team=True, **options)
        shutil.rmtree(self.first / ".aioson/runtime")

    def enrol(self, clone):
        self.clones.append(clone)
        self.callback(lambda: clone.api.close())
        return clone

    def agreed(self, columns=COLUMNS):
        """The learnings that all have once all is exchanged."""
        self.settle()
        states = [it.state() for it in self.clones]
        assert states == [states[0]] * len(states)
        for clone in self.clones:
            result = clone.api.verify()
            assert (result.problems, clone.skipped()) == ([], [])
        return self.clones[0].learnings(columns)


class GitTeam(Team):
    def __init__(self, root):
        super().__init__(root)
        self.origin = root / "origin.git"
        self.first.git("init", "-q", "--template=")
        self.first.commit()
        self.first.git("clone", "-q", "--bare", "--template=", ".", str(self.origin))

    def join(self, name, *options):
        identity = ("-c", f"user.name={name}", "-c", f"user.email={name.lower()}@example.com")
        quick = ("--template=", "-c", "maintenance.auto=false")
        clone = Clone(self.root / name)
        clone.git("clone", "-q", *quick, *identity, *options, self.origin.as_uri(), ".")
        return self.enrol(clone)

    def exchange(self, clone, random):
        random.choice((clone.pull, clone.push, clone.push))()

    def settle(self):
        """The files that were in conflict."""
        conflicts = [path for clone in self.clones for path in clone.push()]
        return conflicts + [path for clone in self.clones[:-1] for path in clone.pull()]


class CopyTeam(Team):
    """No git: team files come and go one by one, in any order, and no other file travels."""

    def __init__(self, root):
        super().__init__(root)
        self.written, self.authors = {}, {}

    def join(self, name):
        clone = Clone(shutil.copytree(self.first.root, self.root / name))
        self._collect()
        for path, content in self.written.items():
            clone.write(path, content)
        return self.enrol(clone)

    def _collect(self):
        for clone in self.clones:
            for path, content in clone.team_files().items():
                assert self.written.setdefault(path, content) == content
                self.authors.setdefault(path, clone)

    def exchange(self, clone, random):
        self._collect()
        theirs = [path for path in self.written if self.authors[path] is not clone]
        for path in random.sample(theirs, random.randint(0, len(theirs))):
            if not (clone / path).exists():
                clone.write(path, self.written[path])
            elif random.random() < 0.25:
                (clone / path).unlink()
            if random.random() < 0.3:
                clone.api.list_learnings()

    def settle(self):
        self._collect()
        for clone in self.clones:
            for path in self.written.keys() - clone.team_files().keys():
                clone.write(path, self.written[path])


class ServerTeam(Team):
    """PostgreSQL alone, at AIOSON_TEAM_URL."""

    def __init__(self, root):
        super().__init__(root, with_files=False)

    def join(self, name):
        return self.enrol(Clone(shutil.copytree(self.first.root, self.root / name)))

    def exchange(self, clone, random):
        clone.api.team_sync()

    def settle(self):
        for clone in self.clones + self.clones[:-1]:
            clone.api.team_sync()


class BothTeam(GitTeam):
    def exchange(self, clone, random):
        random.choice((clone.pull, clone.push, clone.api.team_sync, clone.api.team_sync))()

    def settle(self):
        for clone in self.clones:
            clone.api.team_sync()
        super().settle()
        for clone in self.clones:
            clone.api.team_sync()
