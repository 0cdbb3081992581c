"""What a released version pickled loads whole, and its seeds keep their numbers.

Each file of `released/` is named after the commit that wrote it, and is never changed. It holds pairs of our array and
NumPy's equal one, pairs of a generator and its next five uniform draws, and five normal draws from the seed 7.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from support import assert_same

import ha_ndarray as ha


@pytest.fixture(params=["3c25e01"])
def saved(request):
    return pickle.loads((Path(__file__).parent / "released" / f"{request.param}.pickle").read_bytes())


def test_arrays(saved):
    assert saved["arrays"]
    for ours, numpys in saved["arrays"]:
        assert_same(ours, numpys)


def test_generators_go_on_where_they_stopped(saved):
    assert {type(generator) for generator, _ in saved["generators"]} == {ha.random.Generator, ha.random.RandomState}
    for generator, next_draws in saved["generators"]:
        assert_same(generator.random(5), next_draws)


def test_a_seed_keeps_its_numbers(saved):
    np.testing.assert_allclose(ha.random.default_rng(7).normal(size=5).numpy(), saved["normal of seed 7"], rtol=1e-14)
