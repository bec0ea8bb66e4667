"""What theory says about a scenario."""

from brokersim import _core
from brokersim._document import Document


class Estimate(Document):
    """Retry paths and bounded queues, solved as Markov chains. It prints as `brokersim estimate` does."""

    def __repr__(self) -> str:
        return _core.summarize_estimate(self._text).rstrip("\n")
