"""An event-sourced memory for projects built with coding agents."""

__all__ = ["AiosonError", "Memory", "__version__"]

TYPE_CHECKING = False  # importing `typing` would cost the hook more than all of its own work
if TYPE_CHECKING:
    from aioson.api import Memory
    from aioson.errors import AiosonError
    from aioson.version import VERSION as __version__
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'aioson' has no attribute {name!r}")
        from importlib import import_module

        if name == "__version__":
            return import_module("aioson.version").VERSION
        return getattr(import_module("aioson.api" if name == "Memory" else "aioson.errors"), name)
