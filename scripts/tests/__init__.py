"""Tests of the scripts. Run `python -m unittest` in scripts/."""
