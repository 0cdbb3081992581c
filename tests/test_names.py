"""The public names: their page is current, and an editor can show each of them."""

import inspect
import runpy
from pathlib import Path

import pytest

import ha_ndarray as ha

DOCS = Path(__file__).parents[1] / "docs"


def test_the_page_of_names_is_current():
    written = (DOCS / "names.md").read_text(encoding="utf-8")
    assert written == runpy.run_path(str(DOCS / "names.py"))["page"](), "run `python docs/names.py`"


@pytest.mark.parametrize("namespace", [ha, ha.fft, ha.linalg, ha.random, ha.testing, ha.Array])
def test_public_functions_are_documented(namespace):
    for name in getattr(namespace, "__all__", vars(namespace)):
        value = getattr(namespace, name)
        if not name.startswith("_") and (inspect.isroutine(value) or isinstance(value, property)):
            assert value.__doc__, name
