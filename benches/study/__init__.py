"""Plants bugs in FPBench's kernels, and measures who catches them. See docs/benchmarks.md."""
