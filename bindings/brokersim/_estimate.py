"""What theory says about a scenario."""

import json

from brokersim import _core
from brokersim._json import JsonObject


class Estimate:
    """Retry paths and bounded queues, solved as Markov chains. It prints as `brokersim estimate` does."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return _core.summarize_estimate(self._text).rstrip("\n")

    def to_dict(self) -> JsonObject:
        """What `brokersim estimate --json` prints, parsed."""
        document: JsonObject = json.loads(self._text)
        return document
