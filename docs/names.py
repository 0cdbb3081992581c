"""Writes names.md from the code: `python docs/names.py`."""

from collections import defaultdict
from operator import attrgetter
from pathlib import Path

import numpy as np

import ha_ndarray as ha

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """\
# Supported names

`python docs/names.py` writes this page from the code. Any other name is absent or internal, as `ha.dtypes` is.
[migrating.md](migrating.md) says where behaviour differs from NumPy's.
"""
SUBMODULES = ("fft", "lib.stride_tricks", "linalg", "random", "testing")


def public(namespace):
    return [name for name in getattr(namespace, "__all__", dir(namespace)) if not name.startswith("_")]


def topic(name):
    value = getattr(ha, name)
    if value is getattr(np, name, ...):
        return "NumPy's own: dtypes, constants, print options"
    if value is ha.ufunc or isinstance(value, ha.ufunc):
        return "ufuncs"
    *package, module = value.__module__.split(".")
    return module.replace("_", " ") if "api" in package or module == "polynomials" else "execution"


def table(heading, rows):
    lines = [f"| {title} | {', '.join(f'`{name}`' for name in sorted(names))} |" for title, names in rows]
    return "\n".join([f"| {heading} | Names |", "|---|---|", *lines])


def page():
    topics = defaultdict(list)
    for name in {*public(ha), "eval"} - {path.partition(".")[0] for path in SUBMODULES}:
        topics[topic(name)].append(name)
    sections = {
        "Functions and constants": table("Topic", sorted(topics.items())),
        "Submodules": table("Module", [(f"`{path}`", public(attrgetter(path)(ha))) for path in SUBMODULES]),
        "Methods and attributes": table(
            "Class",
            [
                (f"`{path}`", public(attrgetter(path)(ha)))
                for path in ("ndarray", "ufunc", "random.Generator", "random.RandomState")
            ],
        ),
    }
    return INTRODUCTION + "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
