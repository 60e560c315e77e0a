"""The parts of the benchmark. Each is a function that yields its results."""
