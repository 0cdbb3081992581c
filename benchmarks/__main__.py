import argparse
import os

import ha_ndarray as ha

from . import (
    analysis,
    chunks,
    elementwise,
    libraries,
    limits,
    memory,
    products,
    replays,
    report,
    solvers,
    startup,
    timing,
)

SUITES = (
    "elementwise",
    "small",
    "composites",
    "lone",
    "products",
    "solvers",
    "jit",
    "whole",
    "transfers",
    "startup",
    "dask",
    "memory",
    "limits",
)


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

    large = {"elementwise": elementwise.large, "composites": analysis.composites, "lone": analysis.lone}
    large |= {"products": products.cases, "solvers": solvers.cases}
    others = {
        "small": lambda: elementwise.small(device.kind),
        "jit": lambda: replays.small(device.kind),
        "whole": lambda: replays.whole(device.kind, size),
        "transfers": lambda: replays.transfers(device.kind),
    }
    own_tables = {"memory": memory.table, "limits": limits.table}
    charted = []
    for suite in options.suites or SUITES:
        if suite in own_tables:
            print(f"\n{own_tables[suite]()}", flush=True)
            continue
        if suite == "startup":
            rows = startup.rows(device.kind)
        elif suite == "dask":
            rows = chunks.rows(4 * size, options.match)
        else:
            cases = large[suite](size) if suite in large else others[suite]()
            rows = [timing.measure(case, loaded) for case in cases if options.match in case.name]
        if rows:
            print(f"\n{report.table(suite, rows)}", flush=True)
        charted += rows * (suite in large)
    if charted:
        report.chart(charted, f"{device.name}, {size:.0e} elements", options.chart)


if __name__ == "__main__":
    main()
