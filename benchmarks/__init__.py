"""Benchmarks. `python -m benchmarks` times the verbs; `benchmarks.relevance` scores search."""
