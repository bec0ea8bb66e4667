"""Plots of results and comparisons, drawn from what `--json` prints."""
