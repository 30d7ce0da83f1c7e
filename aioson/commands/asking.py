"""The review on a terminal: one key for each item."""

import click
from prompt_toolkit import prompt
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from aioson.commands import terminal
from aioson.commands.questions import describe
from aioson.errors import AiosonError
from aioson.memory.core.core import Core
from aioson.memory.files.archive import archive
from aioson.memory.learnings.curate import edit_learning, merge_learnings
from aioson.memory.learnings.promote import promote
from aioson.memory.learnings.review import Question, archive_reason, keep, review, tell_apart
from aioson.memory.learnings.show import show_learning
from aioson.text import fields
from aioson.text.targets import parse_target


def walk(core: Core, limit: int | None) -> str:
    """The queue is read again after each answer, since one answer can raise or end another."""
    skipped: set[str] = set()
    answered = 0
    if limit is not None:
        fields.limit(limit)
    while answered + len(skipped) != limit:
        if not (items := review(core, limit=1, without=skipped).items):
            break
        terminal.write_lines(["", *describe(items[0])])
        try:
            if (answer := _ask(items[0])) == "quit":
                break
            if answer == "skip":
                skipped.add(items[0].ids[0])
            else:
                answered += _carry_out(core, items[0], answer)
        except (AiosonError, click.ClickException) as error:
            terminal.notice(f"error: {error.message}")
        except EOFError:
            break
    if not (answered or skipped or items):
        return "nothing waits for review"
    return f"{answered} answered, {len(skipped)} skipped"


def _ask(question: Question) -> str:
    return _one_of(*question.commands, *["choose"] * (len(question.ids) > 2), "skip", "quit")


def _one_of(*answers: str) -> str:
    by_key, keys = {it[0]: it for it in answers}, KeyBindings()

    @keys.add(Keys.Any)
    @keys.add(Keys.Enter)
    @keys.add(Keys.BracketedPaste)
    def on_key(event: KeyPressEvent) -> None:
        if answer := by_key.get(event.data.lower()):
            event.current_buffer.text = answer
            event.app.exit(result=answer)

    return prompt("".join(f"[{it[0]}]{it[1:]}  " for it in answers), key_bindings=keys)


def _carry_out(core: Core, question: Question, answer: str) -> bool:
    """False if the person thought better of it."""
    first, *others = question.ids
    if answer == "edit":
        return _edit(core, question)
    if answer == "choose":
        return _choose(core, question.ids)
    if answer == "keep":
        keep(core, first)
    elif answer == "not the same":
        tell_apart(core, question.ids)
    elif answer == "archive":
        for id in question.ids:
            name = id if question.text is not None else f"learning:{id}"
            archive(core, name, archive_reason(question.kind, question.why))
    elif others:
        merge_learnings(core, others, first)
    if answer == "promote":
        terminal.write_lines([f"rule: {promote(core, first).promoted_to}"])
    return True


def _choose(core: Core, ids: list[str]) -> bool:
    typed = prompt("The numbers of those that are the same: ")
    numbers = typed.replace(",", " ").split()
    same = [id for number, id in enumerate(ids, 1) if str(number) in numbers]
    if len(same) < 2:
        return False
    merge_learnings(core, same[1:], same[0])
    if rest := [id for id in ids if id not in same]:
        tell_apart(core, [same[0], *rest])
    return True


def _edit(core: Core, question: Question) -> bool:
    (id,) = question.ids
    if question.text is not None:
        click.edit(filename=core.project.join(parse_target(id, ("rule",)).path))
        keep(core, id, reason="edited in review")
        return True
    learning = show_learning(core, id)
    before = " ".join(learning.title.split()), (learning.evidence or "").strip()
    if not (text := (click.edit("\n\n".join(before) + "\n", extension=".md") or "").strip()):
        return False
    title, _, evidence = text.partition("\n")
    evidence = evidence.strip()
    edit_learning(core, id, title=title, evidence=None if evidence == before[1] else evidence)
    return _carry_out(core, question, _one_of("promote", "keep as a note").split()[0])
