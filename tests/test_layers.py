"""Imports run one way."""

import ast
from pathlib import Path

import ha_ndarray

PACKAGE = Path(ha_ndarray.__file__).parent
LAYERS = [
    {"dtypes", "layout", "nesting", "numpy_changes", "threads"},
    {"ops", "target"},
    {"graph"},
    {"tape", "wiring"},
    {"schedule"},
    {"codegen"},
    {"routines"},
    {"runtime"},
    {"engine"},
    {"lowering"},
    {"attributes", "statements"},
    {"ndarray"},
    {"api"},
    {"fft", "jitting", "lib", "linalg", "testing"},
    {"polynomials", "random"},
    {"dask"},
    {"__init__"},
    {"__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imports_of(module, level):
    """The first part of each name that is imported with `level` leading dots."""
    for node in ast.walk(ast.parse((PACKAGE / module).read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "level", 0) == level:
            names = [node.module] if getattr(node, "module", None) else [alias.name for alias in node.names]
            yield from (name.partition(".")[0] for name in names)


def test_modules_import_only_the_layers_above_them():
    for module in MODULES:
        layer = module.parts[0].removesuffix(".py")
        ours, libraries = set(imports_of(module, len(module.parts))), set(imports_of(module, 0))
        assert not {name for name in ours if RANK.get(name, -1) >= RANK[layer]}, module
        assert "ha_ndarray" not in libraries or layer == "__main__", module
        assert "pyopencl" not in libraries or layer == "runtime"
        assert layer == "dask" or not {"dask", "distributed"} & (ours | libraries), module
