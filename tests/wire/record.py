"""Records the conversations.

To record the answers again, on a throwaway node:  python tests/wire/record.py answers PORT
To write the questions as seeds for the fuzzer:    python tests/wire/record.py seeds FOLDER
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conversations import ANSWERS, CONVERSATIONS, REPLY_TO, STAGES, hold
from methods import close


def record(port):
    with ThreadPoolExecutor(40) as pool:
        return dict(zip(CONVERSATIONS, pool.map(lambda name: hold(name, port), CONVERSATIONS), strict=True))


class _Scribe:
    """A peer that only notes what it is told to send."""

    reply_to = REPLY_TO + ".1"

    def __init__(self, name):
        self.name, self.sent = name, b""

    def ask(self, *parts, silence=0):
        self.sent += b"".join(parts)

    def expect(self, _, *parts):
        self.ask(*parts)


def write_seeds(folder):
    for index, (name, (stage, function)) in enumerate(CONVERSATIONS.items()):
        scribe = _Scribe(name)
        scribe.ask(*(question for _, question in STAGES[stage]))
        function(scribe)
        if len(scribe.sent) < 4096:
            Path(folder, f"conversation-{index}").write_bytes(scribe.sent + close(0))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["answers", port]:
            entries = (f" {json.dumps(name)}: {json.dumps(heard)}" for name, heard in record(int(port)).items())
            ANSWERS.write_text("{\n" + ",\n".join(entries) + "\n}\n")
        case ["seeds", folder]:
            write_seeds(folder)
        case _:
            sys.exit(__doc__)
