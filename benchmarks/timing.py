"""Times a command by the processor's clock, which a busy machine disturbs less than the wall's."""

import resource
import subprocess


def timed(*words: object) -> tuple[float, bytes]:
    """The seconds that `brokersim` took with these arguments, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(["brokersim", *map(str, words)], stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"brokersim {words} exited with {done.returncode}")
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before), done.stdout
