"""Writing frames in each format that affkg reads, for the tests and the benchmarks."""
