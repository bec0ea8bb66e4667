"""Numbers and names as plots and reports show them."""

import math


def number(value: float | None) -> str:
    """At least three significant digits, and never an exponent."""
    if value is None:
        return "-"
    if isinstance(value, int) or value == 0 or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    units = (("days", 86_400), ("h", 3_600), ("min", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("s", 1))
    return f"{number(seconds / size)} {unit}"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text)
