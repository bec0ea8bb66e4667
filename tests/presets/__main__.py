"""Run a real client of each preset's library through each kind of fault, and compare the outcome with the preset's."""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from .cases import CASES, Case, described, real
from .libraries import BUILD, INSTALLERS, Program, install_feeder
from .outcome import RunError, outcome_of


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.presets", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("presets", metavar="PRESET", nargs="*", help=f"any of {', '.join(INSTALLERS)} (default: all)")
    add("--only", metavar="TEXT", default="", help="only the cases with this in their name, such as consumer-broker")
    add("--brokersim", metavar="PATH", default="brokersim", help="the program to compare (default: from PATH)")
    add("--jobs", metavar="N", type=int, default=8, help="programs at a time, besides JVMs (default: 8)")
    add("--jvms", metavar="N", type=int, default=2, help="JVMs at a time (default: 2)")
    arguments = parser.parse_args()
    if unknown := set(arguments.presets) - set(INSTALLERS):
        parser.error(f"no such preset: {', '.join(sorted(unknown))}")
    if not any(arguments.only in case.label for case in CASES):
        parser.error(f"no case has '{arguments.only}' in its name")
    if min(arguments.jobs, arguments.jvms) < 1:
        parser.error("--jobs and --jvms must be at least 1")
    if not shutil.which(arguments.brokersim):
        parser.error(f"cannot find {arguments.brokersim}")
    return arguments


def _compare(brokersim: str, preset: str, program: Program, feeder: Program, case: Case) -> tuple[str, str]:
    """How the two stand, and what they did."""
    case = replace(case, lead=program.lead)
    folder = BUILD / "runs" / preset
    folder.mkdir(parents=True, exist_ok=True)
    preset_file, real_file = (folder / f"{case.label}-{side}.yaml" for side in ("preset", "real"))
    try:
        expected = outcome_of(brokersim, "run", case, described(case, preset), preset_file)
        seen = outcome_of(brokersim, "test", case, real(case, preset, program, feeder), real_file)
    except (RunError, subprocess.TimeoutExpired) as error:
        return "ERROR", str(error)
    if seen == expected:
        return "same", seen
    return "DIFFERS", f"real: {seen}; preset: {expected}"


def main() -> int:
    arguments = _arguments()
    try:
        feeder = install_feeder()
        programs = {preset: INSTALLERS[preset]() for preset in arguments.presets or INSTALLERS}
    except (OSError, subprocess.SubprocessError) as error:
        print(f"cannot install a library: {error}", file=sys.stderr)
        return 2
    light, jvms = ThreadPoolExecutor(arguments.jobs), ThreadPoolExecutor(arguments.jvms)
    compare = partial(_compare, arguments.brokersim)
    rows = [
        (preset, case, (jvms if program.jvm else light).submit(compare, preset, program, feeder, case))
        for preset, program in programs.items()
        for case in CASES
        if arguments.only in case.label and not (case.confirm and program.jvm)
    ]
    standings = []
    try:
        for preset, case, comparison in rows:
            standing, text = comparison.result()
            standings.append(standing)
            print(f"{preset:14} {case.label:37} {standing:8} {text}", flush=True)
    finally:
        for pool in (light, jvms):
            pool.shutdown(wait=False, cancel_futures=True)
    print(f"{standings.count('same')} of {len(rows)} agree. The runs are in {BUILD / 'runs'}.")
    return int("DIFFERS" in standings or "ERROR" in standings)


sys.exit(main())
