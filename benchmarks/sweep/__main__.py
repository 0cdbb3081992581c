import argparse
import itertools
import json
import re
import statistics
import warnings

import ha_ndarray as ha

from .. import libraries, report
from . import calls, measuring
from .operands import Operands


def results(options):
    kind = ha.default_device().kind
    peer, ours = (libraries.load(name, kind) for name in (libraries.PEERS[kind][0], libraries.OURS))
    print(f"{ha.default_device().name}; {peer.name} {peer.version}")
    names = [name for name in calls.functions() if re.fullmatch(options.match, name)]
    part, parts = map(int, options.part.split("/"))
    variants = list(itertools.product(options.dtypes, (False, True)))
    for size in map(int, options.sizes):
        for number, (dtype, strided) in enumerate(variants):
            operands = [Operands(library, size, dtype, strided) for library in (peer, ours)]
            # Each variant starts elsewhere, so that a part meets every function.
            for case in measuring.cases(size, dtype, strided, names[(part + number + number // 2) % parts :: parts]):
                if measured := measuring.measure(case, peer, ours, *operands):
                    yield case, *measured


def summary(rows, worst):
    lines = ["| elements | cases | geometric mean | under 0.8x | under 0.5x | under 0.1x |", "|---|" + "--:|" * 5]
    losses = ["| case | ours | peer | ratio |", "|---|--:|--:|--:|"]
    for size, group in itertools.groupby(rows, lambda row: row[0].size):
        group = sorted(group, key=lambda row: row[1] / row[2])
        ratios = [theirs / mine for _, theirs, mine, _ in group]
        counts = " | ".join(str(sum(ratio < limit for ratio in ratios)) for limit in (0.8, 0.5, 0.1))
        lines.append(f"| {size:.0e} | {len(ratios)} | {statistics.geometric_mean(ratios):.2f}x | {counts} |")
        worst_of_each = {row[0].name: row for row in reversed(group)}
        for case, theirs, mine, _ in [row for row in group if worst_of_each[row[0].name] is row][:worst]:
            losses.append(f"| {case} | {report.duration(mine)} | {report.duration(theirs)} | {theirs / mine:.2f}x |")
    differing = [f"Results differ: {case}" for case, *_, agrees in rows if not agrees]
    return "\n".join([*lines, "", *losses, "", *differing])


def main():
    parser = argparse.ArgumentParser(description="Time every public function beside NumPy, or on a GPU beside CuPy.")
    parser.add_argument("--sizes", nargs="+", type=float, default=[1e2, 1e5, 1e7])
    parser.add_argument("--dtypes", nargs="+", default=measuring.DTYPES)
    parser.add_argument("--match", default=".*", help="a regular expression for the functions' names")
    parser.add_argument("--part", default="0/1", help="such as 0/4, for the first of four parts of the cases")
    parser.add_argument("--worst", type=int, default=30, help="functions to list for each size")
    parser.add_argument("--log", type=argparse.FileType("w"), help="a file for every result, as lines of JSON")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    for row in results(options):
        rows.append(row)
        if options.log:
            print(json.dumps(row), file=options.log, flush=True)
    print(summary(rows, options.worst))


if __name__ == "__main__":
    main()
