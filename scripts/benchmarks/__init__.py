"""The benchmarks and their helpers. A benchmark defines `add_arguments(parser)` and `main(arguments)`."""
