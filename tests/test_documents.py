"""The examples, and every Python block of the manual."""

import importlib.util
import re
import runpy
from pathlib import Path

import pytest
from processes import python
from support import quick_first

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def test_option_pricing_is_one_kernel(fused):
    error, kernels = example("option_pricing")["main"](20_001)
    assert error < 1e-12
    assert kernels == 1


def test_heat_diffusion(tmp_path):
    assert example("heat_diffusion")["main"](70, 30, tmp_path / "plate.png") == 0
    assert (tmp_path / "plate.png").stat().st_size


def test_k_means(tmp_path):
    assert example("k_means")["main"](5000, 6, tmp_path / "clusters.png") < 1e-10
    assert (tmp_path / "clusters.png").stat().st_size


def test_monte_carlo(tmp_path):
    names = example("monte_carlo")
    (price, error), (numpys_price, numpys_error) = names["main"](1_000_000, tmp_path / "prices.png")
    assert abs(price - names["exact_price"]()) < 4 * error
    assert abs(price - numpys_price) < 6 * error
    assert error == pytest.approx(numpys_error, rel=0.02)


@pytest.mark.parametrize("page", quick_first(PAGES), ids=lambda page: page.name)
def test_code_blocks_run_and_links_lead_somewhere(page, tmp_path):
    """In a process of their own, as they open streams and change settings."""
    text = page.read_text()
    for module in re.findall(r"^import (\w+)", text, re.MULTILINE):
        if not importlib.util.find_spec(module):
            pytest.skip(f"needs {module}")
    if blocks := re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        python("-c", "\n".join([f"import os; os.chdir({str(tmp_path)!r})", *blocks]))
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists()
