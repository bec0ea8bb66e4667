"""Replay step scripts on a real RabbitMQ and check that it answers as brokersim does."""

import argparse
import shutil
import signal
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from .broker import Broker
from .cases import STORED, Case, find_cases
from .endpoint import Endpoint, parse_endpoint, without_logins
from .management import Management
from .verdict import Judge, Verdict


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_logins(message))


def _parser() -> _Parser:
    parser = _Parser(prog="python -m tests.replay", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("amqp", metavar="AMQP_URL", help="amqp://USER:PASSWORD@HOST:PORT")
    add("management", metavar="MANAGEMENT_URL", help="http://HOST:PORT; takes the AMQP login unless it has its own")
    add("cases", metavar="CASE", nargs="*", type=Path, default=[STORED], help="files or folders (default: all stored)")
    add("--out", metavar="DIR", type=Path, help="keep the recordings here")
    add("--restart-command", metavar="CMD", help="shell command that stops the broker cleanly and starts it")
    add("--crash-command", metavar="CMD", help="shell command that kills the broker and starts it")
    add("--brokersim", metavar="PATH", default="brokersim", help="the program that judges (default: from PATH)")
    add("--jobs", metavar="N", type=int, default=8, help="cases at a time (default: 8)")
    add("--quiet-ms", metavar="MS", type=int, default=25, help="the silence that ends a step (default: 25)")
    return parser


def _endpoints(options: argparse.Namespace) -> tuple[Endpoint, Endpoint]:
    amqp = parse_endpoint(options.amqp, "amqp")
    http = parse_endpoint(options.management, "http", "https")
    if not amqp.user or amqp.path:
        raise ValueError("AMQP_URL needs a login, and takes no virtual host: each case gets a temporary one")
    return amqp, http if http.user else replace(http, user=amqp.user, password=amqp.password)


def _replay_all(judge: Judge, cases: list[Case], jobs: int, quiet_s: float) -> Counter[str]:
    totals: Counter[str] = Counter()

    def report(case: Case, verdict: Verdict) -> None:
        totals[verdict.outcome] += 1
        if verdict.detail != "interrupted":
            print(f"{verdict.outcome:8}{case.name}  {verdict.detail}".rstrip(), flush=True)

    together = [case for case in cases if not case.bounces]
    doubtful = []
    pool = ThreadPoolExecutor(jobs)
    try:
        for case, verdict in zip(together, pool.map(lambda case: judge.replay(case, quiet_s), together), strict=True):
            if verdict.outcome == "differs":
                doubtful.append(case)
            else:
                report(case, verdict)
    finally:
        pool.shutdown(cancel_futures=True)
    for case in cases:
        if case.bounces:
            if (verdict := judge.replay(case, quiet_s)).outcome == "differs":
                doubtful.append(case)
            else:
                report(case, verdict)
    # On a busy machine a frame can land in the next step, or a deadline pass early.
    for case in doubtful:
        verdict = judge.replay(case, quiet_s)
        report(case, Verdict("passed", "on a second try, alone") if verdict.outcome == "passed" else verdict)
    return totals


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    try:
        amqp, http = _endpoints(options)
        cases = find_cases(options.cases)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if options.jobs < 1 or options.quiet_ms < 1:
        parser.error("--jobs and --quiet-ms must be at least 1")
    if twins := [name for name, count in Counter(case.name for case in cases).items() if count > 1]:
        parser.error(f"two scripts would be recorded as {twins[0]}.json")
    if shutil.which(options.brokersim) is None:
        parser.error(f"cannot find {options.brokersim}: put it on PATH or give --brokersim")

    # A flag, not an exception, so that no signal can land between making a virtual host and deleting it.
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: interrupted.set())
    management = Management(http)
    commands = {"broker.restart": options.restart_command, "broker.crash": options.crash_command}
    try:
        version = management.version()
        with management.temporary_vhost(amqp.user) as fence_vhost, tempfile.TemporaryDirectory() as scratch:
            broker = Broker(amqp, management, commands, fence_vhost, interrupted)
            broker.open_fence().drop()  # A wrong port or login fails once here, not once a case.
            judge = Judge(broker, options.brokersim, options.out or Path(scratch), broker.describe())
            totals = _replay_all(judge, cases, options.jobs, options.quiet_ms / 1000)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        for vhost in sorted(management.leftovers):
            print(f"warning: could not delete the virtual host {vhost}", file=sys.stderr)
    counts = ", ".join(f"{totals[outcome]} {outcome}" for outcome in ("passed", "differs", "failed", "skipped"))
    print(f"RabbitMQ {version}: {counts}")
    if interrupted.is_set():
        return 130
    return 1 if totals["differs"] or totals["failed"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
