"""Random sequences of verbs and hand edits, from a seed."""

import random
import shutil
from contextlib import suppress

from aioson.errors import NotFound, Refused

SLUGS = ("a", "a-1", "team/b", "sessão")
TITLES = ("Seed last", "seed last.", "Pin C++", "Noon é tarde", "a")
IDS = ("seed-last", "pin-cpp", "noon-e-tarde", "a")
CONTENTS = (
    b"one",
    b"two\r\n",
    b"\xef\xbb\xbf# Seed last\n",
    b"caf\xe9",
    b'{"nodes": [{"id": "n", "s": "text"}]}',
)
ENDINGS = {"rule": ".md", "brain": ".brain.json"}


def steps_of(project, seed, steps):
    """Yields after each step."""
    pick = random.Random(seed)

    def target(*kinds):
        kind = pick.choice(kinds or ("rule", "rule", "brain", "learning"))
        return f"{kind}:{pick.choice(IDS if kind == 'learning' else SLUGS + IDS[:1])}"

    def write():
        kind, slug = target("rule", "rule", "brain").split(":")
        project.write(f".aioson/{kind}s/{slug}{ENDINGS[kind]}", pick.choice(CONTENTS))

    def by_hand():
        paths = [it for it in sorted(project.files()) if not it.endswith("features.md")]
        if not paths:
            return
        source = pick.choice(paths)
        _, folder, *rest = source.split("/")
        below = rest[2:] if rest[0] == "_archived" else ["_archived", "2020-01-01", *rest]
        dest = project / "/".join((".aioson", folder, *below))
        dest.parent.mkdir(parents=True, exist_ok=True)
        pick.choice((shutil.move, shutil.copy, lambda path, _: path.unlink()))(
            project / source, dest
        )

    def learn():
        type, session = pick.choice(("process", "process", "domain")), f"s{pick.randrange(5)}"
        memory.add_learning(
            pick.choice(TITLES), evidence=f"seen {pick.randrange(4)}", type=type, session_id=session
        )

    actions = (
        *[write, learn] * 3,
        *[by_hand, lambda: memory.archive(target(), "stale"), lambda: memory.restore(target())] * 2,
        lambda: memory.load(target("rule", "brain"), pick.choice(("dev", "qa")), feature="f"),
        lambda: memory.search(pick.choice(("seed", "one", "nothing")), surface="all"),
        lambda: memory.close_feature(pick.choice("fgh"), pick.choice(("PASS", "PASS", "FAIL"))),
        lambda: memory.edit_learning(pick.choice(IDS), evidence=f"edit {pick.randrange(4)}"),
        lambda: memory.merge_learnings(*pick.sample(IDS, 2)),
        lambda: memory.promote(pick.choice(IDS)),
        lambda: project.devlog(str(pick.randrange(4)), *pick.sample(TITLES, 2)),
    )
    with project.memory() as memory:
        for _ in range(steps):
            with suppress(NotFound, Refused):
                pick.choice(actions)()
            yield memory


def play(project, seed, steps):
    for _ in steps_of(project, seed, steps):
        pass
    with project.memory() as memory:
        memory.reconcile()
