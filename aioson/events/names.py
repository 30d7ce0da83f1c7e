"""The stable name of each event type. `catalog` says what each one holds."""

PREFIX = "aioson."

RULE_LOADED = "aioson.rule_loaded"
BRAIN_LOADED = "aioson.brain_loaded"
SEARCHED = "aioson.searched"
NOTIFIED = "aioson.notified"

CHANGE_INTENDED = "aioson.change_intended"
CHANGE_ABANDONED = "aioson.change_abandoned"
ARCHIVED = "aioson.archived"
RESTORED = "aioson.restored"

FILE_ADDED = "aioson.file_added"
FILE_EDITED = "aioson.file_edited"
FILE_MOVED = "aioson.file_moved"
FILE_REMOVED = "aioson.file_removed"
FILE_PRESUMED = "aioson.file_presumed"
TREE_SCANNED = "aioson.tree_scanned"
TREE_JOINED = "aioson.tree_joined"
TREE_REMOVED = "aioson.tree_removed"
STATUS_REVERTED = "aioson.status_reverted"

LEARNING_ADDED = "aioson.learning_added"
LEARNING_SEEN = "aioson.learning_seen"
LEARNING_EDITED = "aioson.learning_edited"
LEARNING_FLAGGED = "aioson.learning_flagged"
LEARNING_PROMOTED = "aioson.learning_promoted"
LEARNING_MERGED = "aioson.learning_merged"
DEVLOG_PROCESSED = "aioson.devlog_processed"

FEATURE_CLOSED = "aioson.feature_closed"
DISTILLED = "aioson.distilled"
DISTILLATION_FAILED = "aioson.distillation_failed"

HISTORY_ADOPTED = "aioson.history_adopted"
MOVE_OVERTAKEN = "aioson.move_overtaken"
REDACTED = "aioson.redacted"

LOADED = {"rule": RULE_LOADED, "brain": BRAIN_LOADED}
# The bulk of any log. They change no target, and may be lost in a power cut.
ROUTINE = (RULE_LOADED, BRAIN_LOADED, SEARCHED)
