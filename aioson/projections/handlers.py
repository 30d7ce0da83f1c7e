"""Which projections each event type changes, loads and searches aside."""

from aioson.events import names
from aioson.projections import evolution, executions, features, files, learnings, progress
from aioson.projections.batch import Handlers

HANDLERS: dict[str, Handlers] = {
    names.NOTIFIED: (executions.on_notified,),
    names.CHANGE_INTENDED: (files.on_intended,),
    names.CHANGE_ABANDONED: (files.on_settled,),
    names.ARCHIVED: (files.on_settled, files.on_move, learnings.on_move, evolution.on_act),
    names.RESTORED: (files.on_settled, files.on_move, learnings.on_move, evolution.on_act),
    names.FILE_ADDED: (files.on_version, learnings.on_move, evolution.on_found),
    names.FILE_EDITED: (files.on_version, evolution.on_found),
    names.FILE_PRESUMED: (files.on_version, evolution.on_found),
    names.FILE_MOVED: (files.on_move, learnings.on_move, evolution.on_found),
    names.FILE_REMOVED: (files.on_removed, evolution.on_found),
    names.TREE_SCANNED: (files.on_scanned,),
    names.TREE_JOINED: (files.on_joined,),
    names.TREE_REMOVED: (files.on_tree_removed,),
    names.STATUS_REVERTED: (evolution.on_found,),
    names.LEARNING_ADDED: (learnings.on_added, evolution.on_act),
    names.LEARNING_SEEN: (learnings.on_seen,),
    names.LEARNING_EDITED: (learnings.on_edited,),
    names.LEARNING_FLAGGED: (learnings.on_flagged, evolution.on_act),
    names.LEARNING_PROMOTED: (files.on_settled, learnings.on_promoted, evolution.on_act),
    names.LEARNING_MERGED: (learnings.on_merged, evolution.on_act),
    names.DEVLOG_PROCESSED: (progress.on_devlog,),
    names.FEATURE_CLOSED: (features.on_closed,),
    names.DISTILLED: (features.on_distilled, evolution.on_act),
    names.DISTILLATION_FAILED: (evolution.on_act,),
    names.HISTORY_ADOPTED: (progress.on_adopted,),
}
