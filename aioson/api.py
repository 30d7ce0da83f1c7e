"""The Python API. Each method is the operation that the verb of the same purpose calls."""

from aioson.memory import (
    adding,
    adoption,
    archiving,
    browsing,
    closing,
    curation,
    devlog_capture,
    distillation,
    exporting,
    importing,
    listing,
    loading,
    notifying,
    promotion,
    redaction,
    replaying,
    reporting,
    searching,
    setting_up,
    upkeep,
    verification,
)
from aioson.memory.doctor import doctor
from aioson.memory.history import history
from aioson.memory.session import Session


class Memory(Session):
    """The memory of the project at or above `path`.

    It holds no lock between calls and sees what other processes write. Use one from one thread
    at a time. Notices go to `on_notice`, by default the logger `aioson`.
    """

    load = loading.load
    read_target = loading.text_of
    search = searching.search
    notify = notifying.notify

    add_learning = adding.add_learning
    add_learnings = adding.add_learnings
    process_devlogs = devlog_capture.process_devlogs
    close_feature = closing.close_feature
    distill = distillation.distill

    list_learnings = browsing.list_learnings
    export_learnings = browsing.export_learnings
    show_learning = browsing.show_learning
    edit_learning = curation.edit_learning
    merge_learnings = curation.merge_learnings
    promote = promotion.promote
    archive = archiving.archive
    restore = archiving.restore

    list_items = listing.list_items
    history = history
    doctor = doctor
    report = reporting.report
    reconcile = upkeep.reconcile

    events = exporting.events
    export = exporting.export
    tail = exporting.tail
    import_events = importing.import_events
    verify = verification.verify
    replay = replaying.replay
    rebuild = upkeep.rebuild
    redact = redaction.redact
    adopt = adoption.adopt
    init = setting_up.init
