"""Runs random programs under NumPy and ha_ndarray, and prints those on which the two differ."""

import argparse
import sys
import time
from collections import defaultdict
from contextlib import closing

from .calls import BLOCK
from .checking import PREAMBLE
from .workers import outcomes

EXAMPLES_OF_A_KIND = 2


def parse(arguments=None):
    parser = argparse.ArgumentParser("python -m fuzzing", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10**9, help="how many programs to run at most")
    parser.add_argument("--seconds", type=float, default=60, help="how long to run at most")
    parser.add_argument("--workers", type=int, default=1, help="how many processes to use")
    parser.add_argument("--block", type=int, default=BLOCK, help="seeds to a theme; fewer give more variety, slower")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="call only these functions")
    parser.add_argument("--writes", action="store_true", help="run long programs of views and writes instead")
    parser.add_argument("--unread", action="store_true", help="compare all but values, which compiles far less")
    parser.add_argument("--gpu-shape", action="store_true", help="run the GPU's kernels on a CPU")
    parser.add_argument(
        "--jit", action="store_true", help="with --writes, run each as a jitted function of NumPy's arrays"
    )
    parser.add_argument(
        "--tape", type=int, nargs="+", metavar="ELEMENTS", help="the most that go on the tape, for each block in turn"
    )
    parser.add_argument("--stress", action="store_true", help="send small arrays down the paths of large ones")
    return parser.parse_args(arguments)


def main(options):
    start, failures, digests = time.monotonic(), defaultdict(list), set()
    programs = statements = compiled = 0
    print(f"# Each program below starts with:\n{PREAMBLE}", flush=True)
    with closing(outcomes(range(options.first, options.first + options.count), options)) as finished:
        for outcome in finished:
            programs, statements, compiled = programs + 1, statements + outcome.statements, compiled + outcome.compiled
            digests.add(outcome.digest)
            if outcome.failure:
                kind, program = outcome.failure
                failures[kind].append(outcome.seed)
                if len(failures[kind]) <= EXAMPLES_OF_A_KIND:
                    print(f"\n# seed {outcome.seed}, {kind}\n{program}", flush=True)
            if time.monotonic() - start > options.seconds:
                break
    print(f"\n{programs} programs ({len(digests)} distinct), {statements} statements, {compiled} kernels compiled")
    print(f"{time.monotonic() - start:.0f} s; {sum(map(len, failures.values()))} failures of {len(failures)} kinds")
    for kind, seeds in sorted(failures.items()):
        print(f"{len(seeds):6}  {kind}  (seeds {', '.join(map(str, seeds[:3]))})")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(parse()))
