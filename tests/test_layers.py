"""Imports run one way."""

import ast
from pathlib import Path

import ha_ndarray

PACKAGE = Path(ha_ndarray.__file__).parent
LAYERS = [
    {"dtypes", "layout", "target"},
    {"ops", "traced"},
    {"graph"},
    {"tape"},
    {"schedule"},
    {"codegen"},
    {"routines"},
    {"runtime"},
    {"engine"},
    {"lowering"},
    {"attributes"},
    {"ndarray"},
    {"api"},
    {"fft", "jitting", "lib", "linalg", "testing"},
    {"polynomials", "random"},
    {"__init__"},
    {"__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imports_of(module):
    """The top-level part of the package, or else the library, that each import names."""
    for node in ast.walk(ast.parse((PACKAGE / module).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, len(module.parts)):
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from (name.partition(".")[0] for name in names)


def test_modules_import_only_the_layers_above_them():
    for module in MODULES:
        layer, imported = module.parts[0].removesuffix(".py"), set(imports_of(module))
        assert not {name for name in imported if RANK.get(name, -1) >= RANK[layer]}, module
        assert "pyopencl" not in imported or layer == "runtime"
