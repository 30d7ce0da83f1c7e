"""SHA-256 without OpenSSL for short inputs: loading it takes 5% of a verb."""

import sys
from importlib import import_module

_SHORT = 1 << 18
try:
    _built_in = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256")
except ImportError:  # a Python that was built for FIPS
    _built_in = import_module("hashlib")


def sha256(data: bytes) -> str:
    module = _built_in if len(data) < _SHORT else import_module("hashlib")
    return str(module.sha256(data).hexdigest())
