"""A real node in its own process, for the demo, live replay, benchmarks and tests."""
