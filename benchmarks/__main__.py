import argparse
import os

import ha_ndarray as ha

from . import (
    analysis,
    chunks,
    cores,
    elementwise,
    jitted,
    libraries,
    limits,
    loops,
    memory,
    products,
    programs,
    report,
    solvers,
    startup,
    timing,
)

# Each takes the run's options, and gives cases to measure, rows that it measured itself, or a whole table.
LARGE_CASES = {
    "elementwise": lambda run: elementwise.large(run.size),
    "composites": lambda run: analysis.composites(run.size),
    "lone": lambda run: analysis.lone(run.size),
    "products": lambda run: products.cases(run.size),
    "solvers": lambda run: solvers.cases(run.size),
}
CASES = LARGE_CASES | {
    "small": lambda run: elementwise.small(run.kind),
    "loops": lambda run: loops.cases(run.kind, (10, 100, 1000)),
    "longer-loops": lambda run: loops.cases(run.kind, (10_000,)),
    "jit": lambda run: jitted.small(run.kind),
    "whole": lambda run: jitted.whole(run.kind, run.size),
    "transfers": lambda run: jitted.transfers(run.kind),
}
ROWS = {"startup": lambda run: startup.rows(run.kind), "dask": lambda run: chunks.rows(4 * run.size, run.match)}
TABLES = {
    "programs": lambda run: programs.table(libraries.PEERS[run.kind][0], run.match),
    "memory": lambda run: memory.table(),
    "cores": lambda run: cores.table(min(run.size, 20_000_000)),
    "limits": lambda run: limits.table(),
}
SUITES = [*CASES, *ROWS, *TABLES]


def main():
    parser = argparse.ArgumentParser(description="Time ha_ndarray beside its peers on the default device (HA_DEVICE).")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--size", type=float, help="elements in a large case; 1e7 on a CPU and 1e8 on a GPU by default")
    parser.add_argument("--peers", nargs="*", help="only these; the first gives the reference results")
    parser.add_argument("--match", default="", help="only the cases with this in their name")
    parser.add_argument("--chart", default="benchmark.png", help="where to draw the large cases")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")

    device = ha.default_device()
    # JAX would otherwise take most of the GPU's memory for itself.
    os.environ.update(JAX_PLATFORMS="cuda" if device.kind == "gpu" else "cpu", XLA_PYTHON_CLIENT_PREALLOCATE="false")
    size = int(options.size or (1e8 if device.kind == "gpu" else 1e7))
    names = [*(libraries.PEERS[device.kind] if options.peers is None else options.peers), libraries.OURS]
    loaded = [library for name in names if (library := libraries.load(name, device.kind))]
    print(f"{device.name}, {device.target.compute_units} compute units, {device.runtime}; {size:.0e} elements")
    print(", ".join(f"{library.name} {library.version}" for library in loaded))
    print(f"A copy moves {timing.copy_rate(size) / 1e9:.0f} GB/s.")

    options.size, options.kind, charted = size, device.kind, []
    for suite in options.suites or SUITES:
        if suite in TABLES:
            print(f"\n{TABLES[suite](options)}", flush=True)
            continue
        if suite in ROWS:
            rows = ROWS[suite](options)
        else:
            rows = [timing.measure(case, loaded) for case in CASES[suite](options) if options.match in case.name]
        if rows:
            print(f"\n{report.table(suite, rows)}", flush=True)
        charted += rows * (suite in LARGE_CASES)
    if charted:
        report.chart(charted, f"{device.name}, {size:.0e} elements", options.chart)


if __name__ == "__main__":
    main()
