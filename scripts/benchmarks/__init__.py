"""The benchmarks that scripts/benchmark.py runs. Each has `add_arguments(parser)` and `main(arguments)`."""
