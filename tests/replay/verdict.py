"""Record a case afresh and let `brokersim script` judge the recording, so that frames are compared in one place."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .broker import Broker
from .cases import Case, write_script
from .player import Interrupted, record
from .wire import Fields


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["passed", "differs", "failed", "skipped"]
    detail: str = ""


@dataclass(frozen=True)
class Judge:
    broker: Broker
    brokersim: str
    out: Path
    description: Fields  # Of the broker. It goes into each recording, so that it is judged as that version.

    def replay(self, case: Case, quiet_s: float) -> Verdict:
        if missing := sorted(op for op in case.bounces if self.broker.commands[op] is None):
            return Verdict("skipped", "needs " + " and ".join(f"--{op.split('.')[1]}-command" for op in missing))
        try:
            if self.broker.interrupted.is_set():
                raise Interrupted
            # brokersim explains a malformed step better than the codec would.
            if (checked := simulate(self.brokersim, case.path)).outcome == "failed":
                return checked
            recording = self.out / f"{case.name}.json"
            script = {key: value for key, value in case.script.items() if key != "permit_transient_queues"}
            write_script(record(self.broker, script | self.description, quiet_s), recording)
            return simulate(self.brokersim, recording)
        except Interrupted:
            return Verdict("skipped", "interrupted")
        except Exception as error:  # The codec raises all sorts, and one case must not end the run.
            return Verdict("failed", f"{type(error).__name__}: {error}")


def simulate(brokersim: str, path: Path) -> Verdict:
    command = [brokersim, "script", str(path.resolve())]
    result = subprocess.run(command, capture_output=True, text=True, check=False, start_new_session=True)
    # Later mismatches mostly follow from the first.
    first_line = result.stderr.partition("\n")[0]
    if result.returncode == 0:
        return Verdict("passed")
    return Verdict("differs" if result.returncode == 1 else "failed", first_line)
