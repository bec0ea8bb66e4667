"""What the summary of a run says first, and how it ranks and folds, for displays that are to say the same."""

import json

from brokersim import _core
from brokersim._json import JsonObject


def digest_of(result: JsonObject) -> JsonObject:
    digest: JsonObject = json.loads(_core.digest_of(json.dumps(result)))
    return digest


def finished_as(result: JsonObject) -> str:
    """What `processed` means under `queues` and `timeline`, where it includes what real programs only acknowledged."""
    messages = result["messages"]
    if not messages.get("acked"):
        return "processed"
    return "processed or acked" if messages["processed"] else "acked"
