"""Runs the workloads on Oclgrind, in the process that `test_portability.py` starts for that."""

import dataclasses
import json
import sys
from pathlib import Path

import kernel_workload
import numpy as np
import weak_workload

import ha_ndarray as ha
from ha_ndarray.codegen import library, templates
from ha_ndarray.runtime import arena, memory, programs


def allocate_exactly():
    """The pool's rounded sizes would hide a small overrun."""
    rounding = memory.size_class
    for name, module in list(sys.modules.items()):
        if name.startswith("ha_ndarray.") and vars(module).get("size_class") is rounding:
            module.size_class = lambda nbytes: max(nbytes, 1)
    arena.Arena.allocate = lambda self, nbytes: self.block.pool.allocate(nbytes)


def watch_templates(edit):
    """The set of files whose text is used. `edit` is a file, a piece of it, and what to put in its place."""
    used, read, define = set(), templates.read, library.Library.define
    library_files = {f"library/{path.stem}": path.read_text() for path in (templates.FOLDER / "library").iterdir()}

    def edited(name, text):
        used.add(name)
        return text.replace(*edit[1:]) if edit and edit[0] == name else text

    def watched_define(self, name, text, dtype):
        for file in [file for file, whole in library_files.items() if text in whole]:
            text = edited(file, text)
        return define(self, name, text, dtype)

    templates.read = lambda name: edited(name, read(name))
    library.Library.define = watched_define
    return used


def watch_programs(folder):
    """Keep each source."""
    compile_source = programs._compile

    def watched(device, source, options):
        (folder / f"{hash(source):x}.cl").write_text(source)
        return compile_source(device, source, options)

    programs._compile = watched


def main(folder, real, traits, cases, edit=None, families=()):
    allocate_exactly()
    used = watch_templates(edit)
    watch_programs(Path(folder))
    (device,) = ha.devices()
    devices = [
        device.with_target(dataclasses.replace(device.target, **traits, **tape)) for tape in ({}, {"tape_elements": 0})
    ]
    with np.errstate(all="ignore"):
        for name in cases:
            ha.set_default_device(devices[not name.startswith("taped_")])
            kernel_workload.check(name, real)
        ha.set_default_device(devices[1])
        faults = [fault for dtype in families for fault in weak_workload.faults(dtype)]
    print(json.dumps({"templates": sorted(used), "faults": faults}))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
