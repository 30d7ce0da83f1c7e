"""Records that an agent loaded rules or brains."""

from collections.abc import Iterable
from dataclasses import dataclass

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.projections import files
from aioson.projections.executions import load_payload
from aioson.text import fields
from aioson.text.targets import Target, parse_target, slug_of
from aioson.waiting import WRITER_WAIT
from aioson.workspace.tree import Tree

MAX_BATCH = 1000
MAX_PAYLOAD_BYTES = 4096


@dataclass
class Loaded:
    """`target` is the first slug of `targets`."""

    event: str
    target: str
    agent: str
    targets: list[str]


def load(
    core: Core,
    target: str,
    agent: str,
    *,
    batch: Iterable[str] = (),
    feature: str | None = None,
    session_id: str | None = None,
    subagent: str | None = None,
    wait: float = WRITER_WAIT,
) -> Loaded:
    """Record a load of `rule:slug` or `brain:slug`, and of more slugs of that type in `batch`."""
    targets, agent = _targets(target, batch), fields.agent(agent)
    feature = fields.feature(feature)
    session, subagent = actors.session(session_id), fields.session(subagent)
    tree = Tree(core.project.root)
    for each in targets:
        data = catalog.Load(path=each.path, agent=agent, feature=feature, session=session)
        fields.public(each.slug, "slug")
        tree.refuse_linked_folders(each.type, each.path)
        if (size := len(load_payload(each.slug, data))) > MAX_PAYLOAD_BYTES:
            raise InvalidInput(
                "payload_too_large",
                f"the payload has {size} bytes; the limit is 4 KB ({MAX_PAYLOAD_BYTES} bytes)",
            )
    type = catalog.LOADED[targets[0].type]
    with core.write(wait=wait, durable=False, reads=False) as unit:
        for each, digest in _versions(unit, tree, targets).items():
            unit.append(
                type,
                each,
                path=each.path,
                agent=agent,
                feature=feature,
                session=session,
                subagent=subagent,
                digest=digest,
                **unit.place,
            )
    slugs = [each.slug for each in targets]
    return Loaded(type.removeprefix(catalog.PREFIX), slugs[0], agent, slugs)


def _targets(target: str, batch: Iterable[str]) -> list[Target]:
    extra = [
        slug for slug in (batch.split(",") if isinstance(batch, str) else batch) if slug.strip()
    ]
    type, _, slug = target.partition(":")
    if (
        extra and not slug.strip() and "/" not in target
    ):  # the Node tool's `--target=rule --batch=a,b`
        target = f"{type}:{extra[0]}"
    first = parse_target(target, tuple(catalog.LOADED))
    more = dict.fromkeys(Target(first.type, slug_of(first.type, slug)) for slug in extra)
    if len(more) > MAX_BATCH:
        raise InvalidInput(
            "batch_too_large", f"the batch has {len(more)} slugs; the limit is {MAX_BATCH}"
        )
    return list(dict.fromkeys((first, *more)))


def _versions(unit: Unit, tree: Tree, targets: list[Target]) -> dict[Target, str | None]:
    """The digest of each target's file, once any change to that file is in the log."""
    digests: dict[Target, str | None] = {}
    for target in targets:
        known = files.recorded_at(unit.db, unit.project.tree, target.path)
        is_same = known and tree.is_plain_file(target.path) and tree.digest(target.path) == known[1]
        digests[target] = known[1] if known and is_same else None
    if changed := [target for target, digest in digests.items() if not digest]:
        from aioson.memory.files.survey import Survey, Surveyor

        surveyor, whole = Surveyor(unit.db, unit.project), Survey([], [])
        for target in changed:
            survey = surveyor.target(target)
            digests[target] = survey.active.digest if survey.active else None
            whole.recorded.extend(survey.recorded)
            whole.observed.extend(survey.observed)
        if whole.differs:
            from aioson.memory.files.inventory import record

            record(unit, whole)
    return digests
