"""An event-sourced memory for projects built with coding agents."""

__version__ = "0.1.0"
__all__ = ["AiosonError", "Memory"]

TYPE_CHECKING = False  # importing `typing` would cost the hook more than all of its own work
if TYPE_CHECKING:
    from aioson.api import Memory
    from aioson.errors import AiosonError
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'aioson' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("aioson.api" if name == "Memory" else "aioson.errors"), name)
