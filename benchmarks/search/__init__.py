"""The default search against general optimisers. Run it with `python -m benchmarks.search`."""
