"""Compare the presets with their real libraries. docs/accuracy.md is the manual."""
