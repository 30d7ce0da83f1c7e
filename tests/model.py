"""What the docs say that each action does. It shares no code with aioson, and sees no events."""

import re
import unicodedata
from collections import defaultdict

MAIN = "main"
THRESHOLD = 3
# A rule in one tree is (its active version, its archived ones, oldest first).
# A version is (the lesson that it states, its text); a generated rule's text is a number.
ABSENT = (None, ())


class Refusal(Exception):
    """The action must fail and change nothing."""


def require(condition):
    if not condition:
        raise Refusal


def key(title):
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z]+", plain.lower()))


def state(rule):
    return "active" if rule[0] else "archived" if rule[1] else "deleted"


class Model:
    def __init__(self):
        self.learnings, self.ids, self.titles = {}, {}, {}
        self.trees, self.bases = {MAIN: {}}, {}
        self.chains, self.last_tree = defaultdict(list), {}
        self.loads, self.generated = [], 0

    def learning(self, id):
        require(id in self.ids)
        return self.learnings[self.ids[id]]

    def become(self, it, status):
        it["status"] = status
        self.chains["learning", it["id"]].append(status)

    def add(self, tree, title, type, session, evidence):
        if (id := key(title)) not in self.titles:
            self.titles[id] = self.ids[id] = id
            self.learnings[id] = {"id": id, "title": title, "type": type, "status": "active"}
            self.learnings[id] |= {"sessions": set(), "evidence": [], "had": set(), "rule": None}
            self.chains["learning", id].append("created")
        it = self.learning(self.titles[id])
        it["sessions"].add(session)
        it["evidence"] += [text for text in evidence if text not in it["had"]]
        it["had"].update(evidence)  # so that what an edit took out does not come back
        if it["status"] in ("active", "for_review"):
            self.link(tree, it)

    def edit(self, id, **fields):
        it = self.learning(id)
        it |= fields
        it["had"].update(it["evidence"])
        self.titles[key(it["title"])] = it["id"]

    def merge(self, id, into):
        old, kept = self.learning(id), self.learning(into)
        if old is kept:
            return
        require("archived" not in (old["status"], kept["status"]))
        kept["sessions"] |= old["sessions"]
        kept["evidence"] += [text for text in old["evidence"] if text not in kept["evidence"]]
        kept["had"] |= old["had"]
        kept["unordered"] = True
        self.ids |= {name: kept["id"] for name, now in self.ids.items() if now == old["id"]}
        self.become(self.learnings.pop(old["id"]), "merged")
        if old["rule"] and not kept["rule"]:
            self.point(kept, old["rule"])

    def archive_learning(self, id):
        if (it := self.learning(id))["status"] != "archived":
            it["before"] = it["status"]
            self.become(it, "archived")

    def restore_learning(self, id):
        require((it := self.learning(id))["status"] == "archived")
        it["status"] = it["before"]
        self.chains["learning", it["id"]].append("restored")

    def redact(self, word):
        for it in self.learnings.values():
            it["evidence"] = [text.replace(word, "[redacted]") for text in it["evidence"]]
            it["had"] = {text.replace(word, "[redacted]") for text in it["had"]}

    def point(self, it, slug):
        it["rule"] = slug
        self.become(it, "promoted")

    def rule_stating(self, tree, title):
        found = [
            (version is not active, slug)
            for slug, (active, copies) in self.trees[tree].items()
            for version in (active, *copies)
            if version and version[0] == key(title)
        ]
        return min(found)[1] if found else None

    def link(self, tree, it):
        if slug := self.rule_stating(tree, it["title"]):
            self.point(it, slug)
        return slug

    def generate(self, tree, it, slug):
        require(self.rule(tree, slug) == ABSENT)
        self.generated += 1
        self.trees[tree][slug] = ((key(it["title"]), self.generated), ())
        if self.logged_state(slug) != "active":  # another tree may have it in force already
            self.note(tree, slug, "created")
        self.point(it, slug)

    def promote(self, tree, id):
        require((it := self.learning(id))["status"] != "archived")
        if not (self.rule(tree, it["rule"])[0] if it["rule"] else self.link(tree, it)):
            self.generate(tree, it, it["rule"] or it["id"])

    def close(self, tree, feature):
        for id, it in self.learnings.items():
            if it["status"] != "active" or len(it["sessions"]) < THRESHOLD or self.link(tree, it):
                continue
            rows = [what for what in self.chains["rule", id] if what != "deleted"]
            is_free = self.rule(tree, id) == ABSENT and rows[-1:] != ["archived"]
            if is_free and it["type"] in ("process", "quality"):
                self.generate(tree, it, id)
            else:
                self.become(it, "for_review")
        self.chains["feature", feature].append("auto_distillation")

    def rule(self, tree, slug):
        return self.trees[tree].get(slug, ABSENT)

    def note(self, tree, slug, what):
        self.chains["rule", slug].append(what)
        self.last_tree[slug] = tree

    def logged_state(self, slug):
        last = ["deleted", *self.chains["rule", slug]][-1]
        return last if last in ("archived", "deleted") else "active"

    def archive_rule(self, tree, slug):
        active, copies = self.rule(tree, slug)
        require(active or copies)
        if active:
            self.trees[tree][slug] = (None, (*copies, active))
            self.note(tree, slug, "archived")

    def restore_rule(self, tree, slug):
        active, copies = self.rule(tree, slug)
        require(copies and not active)
        self.trees[tree][slug] = (copies[-1], copies[:-1])
        self.note(tree, slug, "restored")

    def find(self, tree, slug, after):
        """The files of a rule changed, by hand or by git, and a reconcile saw it."""
        before, self.trees[tree][slug] = self.rule(tree, slug), after
        if tree != MAIN:
            return
        if before[0] and after[0] and before[0] != after[0]:
            self.note(tree, slug, "edited")
        elif state(after) not in (state(before), self.logged_state(slug)):
            arrival = "restored" if after[0] in before[1] else "created"
            self.note(tree, slug, arrival if after[0] else state(after))

    def branch(self, tree):
        self.trees[tree], self.bases[tree] = dict(self.trees[MAIN]), dict(self.trees[MAIN])

    def changed(self, tree, since):
        base = self.bases[since]
        return {slug for slug, rule in self.trees[tree].items() if rule != base.get(slug, ABSENT)}

    def merge_branch(self, tree):
        for slug in self.changed(tree, since=tree):
            self.find(MAIN, slug, self.rule(tree, slug))

    def remove(self, tree):
        del self.trees[tree], self.bases[tree]
        for slug in [slug for slug, last in self.last_tree.items() if last == tree]:
            if (now := state(self.rule(MAIN, slug))) != self.logged_state(slug):
                self.note(MAIN, slug, "restored" if now == "active" else now)
