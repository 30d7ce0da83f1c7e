"""Random histories, checked against a model: `assert_sound` only compares the fold with itself."""

import random
import re
from collections import Counter, defaultdict
from itertools import count

import pytest

from aioson.errors import NotFound, Refused
from tests.model import MAIN, Model, Refusal, key
from tests.support import Folder

# No two share a word, so none is a near-duplicate of another.
TITLES = ("Seed last", "Round once", "Pin versions", "Close cursors", "Escape markup", "Log errors")
NEW_TITLES = ("Trim input", "Batch writes", "Cache lookups", "Sign cookies")
IDS = tuple(map(key, TITLES))
SLUGS = ("auth", "team/money", *IDS[:2])
SPELLINGS = (
    str,
    str.upper,
    "**{}**".format,
    '"{}"'.format,
    "{}.".format,
    lambda title: title.replace(" ", "  ").replace("e", "é"),
)
TYPES = ("process", "process", "quality", "domain", "preference")
WORDS = ("walrus", "gecko", "heron")


class History:
    """Each action is done to a real repository and to the model."""

    def __init__(self, main, seed):
        main.git("init", "-q")
        self.main, self.model, self.pick = main, Model(), random.Random(seed)
        self.folders, self.memories = {MAIN: main}, {MAIN: main.memory()}
        self.numbers, self.new_titles = count(), list(NEW_TITLES)
        self.paragraphs = [self.paragraph(word) for word in WORDS * 3]
        self.write(MAIN, "auth")

    def paragraph(self, word):
        return f"Run {next(self.numbers)} met a {word}."

    def step(self):
        weights = {
            self.add: 12, self.edit: 2, self.merge: 1, self.move_learning: 4, self.promote: 2,
            self.close: 2, self.move_rule: 7, self.load: 2, self.by_hand: 4, self.branch: 2,
            self.leave: 2, self.redact: 1, self.rebuild: 1,
        }  # fmt: skip
        (action,) = self.pick.choices(list(weights), weights.values())
        tree = self.pick.choice(list(self.folders))
        print(action.__name__, "in", tree)  # a failure shows the history that led to it
        action(tree)

    def both(self, tree, predict, verb, *arguments, **options):
        print("   ", verb, arguments, options)
        act = getattr(self.memories[tree], verb)
        try:
            predict()
        except Refusal:
            with pytest.raises((NotFound, Refused)):
                act(*arguments, **options)
        else:
            act(*arguments, **options)

    def some(self, choices, least=0):
        return self.pick.sample(choices, self.pick.randint(least, 2))

    def add(self, tree):
        model, pick = self.model, self.pick
        title = pick.choice([it for it in TITLES + NEW_TITLES if it not in self.new_titles])
        title, type = pick.choice(SPELLINGS)(title), pick.choice(TYPES)
        session, evidence = f"s{pick.randrange(6)}", self.some(self.paragraphs)
        self.both(
            tree, lambda: model.add(tree, title, type, session, evidence),
            "add_learning", title, type=type, session_id=session, evidence="\n\n".join(evidence) or None,
        )  # fmt: skip

    def edit(self, tree):
        id, field = self.pick.choice(IDS), self.pick.choice(("title", "type", "evidence"))
        if field == "title" and self.new_titles and id in self.model.ids:
            edit = given = {"title": self.new_titles.pop()}
        elif field == "type":
            edit = given = {"type": self.pick.choice(TYPES)}
        else:
            edit = {"evidence": self.some(self.paragraphs)}
            given = {"evidence": "\n\n".join(edit["evidence"])}
        self.both(tree, lambda: self.model.edit(id, **edit), "edit_learning", id, **given)

    def merge(self, tree):
        id, into = self.pick.sample(IDS, 2)
        self.both(tree, lambda: self.model.merge(id, into), "merge_learnings", id, into)

    def move_learning(self, _):
        # In the main tree only: the model does not follow snapshot files from tree to tree.
        archived = [id for id, it in self.model.learnings.items() if it["status"] == "archived"]
        verb = self.pick.choice(("archive", "restore", "restore"))
        id = self.pick.choice(archived if archived and verb == "restore" else IDS)
        predict = getattr(self.model, f"{verb}_learning")
        self.both(MAIN, lambda: predict(id), verb, f"learning:{id}", "why")

    def move_rule(self, tree):
        verb = self.pick.choice(("archive", "restore"))
        slug = self.pick.choice(sorted(self.model.trees[tree]))
        predict = getattr(self.model, f"{verb}_rule")
        self.both(tree, lambda: predict(tree, slug), verb, f"rule:{slug}", "why")

    def promote(self, tree):
        id = self.pick.choice(IDS)
        self.both(tree, lambda: self.model.promote(tree, id), "promote", id)

    def close(self, tree):
        feature = self.pick.choice(("basket", "checkout"))
        self.both(tree, lambda: self.model.close(tree, feature), "close_feature", feature, "PASS")

    def load(self, tree):
        slugs, agent = self.some(SLUGS, least=1), self.pick.choice(("dev", "qa"))
        kind, feature = self.pick.choice(("rule", "brain")), self.pick.choice(("basket", None))
        self.model.loads += [(f"{kind}_loaded", agent, slug, feature) for slug in slugs]
        self.memories[tree].load(f"{kind}:{slugs[0]}", agent, batch=slugs, feature=feature)

    def by_hand(self, tree):
        slug = self.pick.choice(sorted({*SLUGS, *self.model.trees[tree]}))
        if tree != MAIN and not self.model.chains["rule", slug]:
            return  # the model does not follow a rule that starts its chain in a worktree
        active, copies = self.model.rule(tree, slug)
        if active and self.pick.random() < 0.4:
            print("    delete", slug)
            (self.folders[tree] / f".aioson/rules/{slug}.md").unlink()
            self.model.find(tree, slug, (None, copies))
            self.memories[tree].reconcile()
        else:
            self.write(tree, slug, self.pick.choice(TITLES) if self.pick.random() < 0.3 else "Hand")

    def write(self, tree, slug, title="Hand"):
        text = f"# {title}\n\nVersion {next(self.numbers)}.\n"
        print("    write", slug, repr(text))
        self.folders[tree].rule(slug, text)
        self.model.find(tree, slug, ((key(title), text), self.model.rule(tree, slug)[1]))
        self.memories[tree].reconcile()

    def branch(self, _):
        if len(self.folders) < 3:
            tree = f"side{next(self.numbers)}"
            self.main.commit("--allow-empty")
            self.main.git("worktree", "add", "-q", f"../{tree}")
            self.folders[tree] = Folder(self.main.root.parent / tree)
            self.memories[tree] = self.folders[tree].memory()
            self.model.branch(tree)

    def leave(self, tree):
        if tree == MAIN:
            return
        self.memories.pop(tree).close()
        folder, model = self.folders.pop(tree), self.model
        conflicts = model.changed(tree, since=tree) & model.changed(MAIN, since=tree)
        if not conflicts and self.pick.random() < 0.6:
            print("    merged")
            folder.commit("--allow-empty")
            self.main.commit("--allow-empty")
            # Both sides may have changed features.md, and an archive is no renamed folder.
            self.main.git("-c", "merge.directoryRenames=false", "merge", "-qXours", "-mmerge", tree)
            model.merge_branch(tree)
        self.main.git("worktree", "remove", "--force", str(folder.root))
        model.remove(tree)
        self.memories[MAIN].reconcile()

    def redact(self, tree):
        word = self.pick.choice(WORDS)
        self.both(tree, lambda: self.model.redact(word), "redact", word, "a secret")
        # Paragraphs that differ only in a redacted word may or may not count as one.
        self.paragraphs = [self.paragraph(word) if word in it else it for it in self.paragraphs]

    def rebuild(self, tree):
        self.memories[tree].rebuild()


def check_learnings(main, model):
    def paragraphs(id, texts):
        return sorted(texts) if model.learnings.get(id, {}).get("unordered") else texts

    rows = main.sql(
        "SELECT learning_id, evidence, title, type, status, frequency, promoted_to FROM project_learnings"
    )
    assert {
        id: (paragraphs(id, evidence.split("\n\n") if evidence else []), *rest)
        for id, evidence, *rest in rows
    } == {
        id: (paragraphs(id, it["evidence"]), it["title"], it["type"], it["status"],
             len(it["sessions"]), it["rule"] and f".aioson/rules/{it['rule']}.md")
        for id, it in model.learnings.items()
    }  # fmt: skip


def check_chains(main, model):
    chains = defaultdict(list)
    for type, id, *row in main.sql(
        "SELECT target_type, target_id, event_type, start_at, end_at FROM evolution_log ORDER BY id"
    ):
        chains[type, id].append(row)
    assert {target: [row[0] for row in rows] for target, rows in chains.items()} == {
        target: chain for target, chain in model.chains.items() if chain
    }
    for target, rows in chains.items():
        _, starts, ends = zip(*rows, strict=True)
        assert ends == (*starts[1:], None), target


def check_loads(main, model):
    assert model.loads == main.sql(
        "SELECT event_type, agent_name, json_extract(payload_json, '$.target_slug'),"
        " json_extract(payload_json, '$.feature_slug') FROM execution_events"
        " WHERE event_type LIKE '%loaded' ORDER BY id"
    )


def check_rules(folder, rules):
    """Text is compared only where it was written by hand."""
    found = Counter()
    for path, content in folder.files(".aioson/rules").items():
        archived, slug = re.fullmatch(
            r"\.aioson/rules/(_archived/[\d-]+/)?(.+?)(?:-\d+)?\.md", path
        ).groups()
        by_hand = re.fullmatch(r"# .*\n\nVersion \d+\.\n", content.decode())
        found[slug, bool(archived), by_hand and by_hand[0]] += 1
    assert found == Counter(
        (slug, place > 0, version[1] if isinstance(version[1], str) else None)
        for slug, (active, copies) in rules.items()
        for place, version in enumerate((active, *copies))
        if version
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_public_tables_and_the_rules_follow_from_the_actions(project, seed):
    history = History(project, seed)
    try:
        for _ in range(120):
            history.step()
            for check in (check_learnings, check_chains, check_loads):
                check(project, history.model)
            for tree, folder in history.folders.items():
                check_rules(folder, history.model.trees[tree])
    finally:
        for memory in history.memories.values():
            memory.close()
    project.assert_sound()
