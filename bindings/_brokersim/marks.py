"""Marks by a call."""

import os

_IS_UNDER_TEST = "BROKERSIM_MARKS" in os.environ


def mark(kind: str, id: object) -> None:
    # The simulator reads marks with the program's output, wherever the program has turned sys.stdout.
    if _IS_UNDER_TEST:
        text = id.decode(errors="replace") if isinstance(id, bytes) else str(id)
        os.write(1, f"\x1ebrokersim {kind} {text}\n".encode(errors="replace"))


def produced(id: object) -> None:
    """Says that the program has taken on this message to publish. Outside `brokersim test` it does nothing."""
    mark("produced", id)


def processed(id: object) -> None:
    """Says that the work for this message is done. Outside `brokersim test` it does nothing."""
    mark("processed", id)


def failed(id: object) -> None:
    """Says that the program has given this message up, and knows it. Outside `brokersim test` it does nothing."""
    mark("failed", id)
