"""Our arrays as Dask's chunks, under its threaded scheduler and on a cluster of processes."""

import os
import runpy
import signal
from pathlib import Path

import numpy as np
import pytest
from support import assert_close, assert_same, launches, sample

import ha_ndarray as ha

dask, da, distributed = map(pytest.importorskip, ("dask", "dask.array", "distributed"))

X, Y = sample((24, 6)), sample((24, 6), seed=1)
WORKER_BYTES = 2_000_000_000
PATIENCE_SECONDS = 120


@pytest.fixture(scope="module", autouse=True)
def register():
    from ha_ndarray.dask import register

    register()
    return register


def chunked(values):
    return da.from_array(values, chunks=(12, 3))


def our_backend():
    return dask.config.set({"array.backend": "ha_ndarray"})


OPERATIONS = {
    "map_blocks": lambda x, y: x.map_blocks(lambda block: block * 2),
    "sum": lambda x, y: x.sum(),
    "var": lambda x, y: x.var(axis=1),
    "argmax": lambda x, y: x.argmax(axis=0),
    "concatenate": lambda x, y: da.concatenate([x, y]).rechunk((16, 6)),
    "slice": lambda x, y: x[3:20:2, ::-1],
    "take": lambda x, y: x[[1, 20, 3]],
    "matmul": lambda x, y: x.T @ y,
    "tensordot": lambda x, y: da.tensordot(x, y, (0, 0)),
    "numpy operand": lambda x, y: x * Y,
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_operations(name):
    result = OPERATIONS[name](chunked(ha.asarray(X)), chunked(Y).to_backend("ha_ndarray"))
    assert_close(result.compute(), OPERATIONS[name](chunked(X), chunked(Y)), epsilons=64)


@pytest.mark.parametrize(("name", "arguments"), [("ones", [5]), ("zeros", [5]), ("full", [5, 2.5]), ("arange", [5])])
def test_creation(name, arguments):
    with our_backend():
        created = getattr(da, name)(*arguments, chunks=2)
    assert created.name != getattr(da, name)(*arguments, chunks=2).name
    assert_same(created.compute(), getattr(np, name)(*arguments))
    assert type(created.to_backend("numpy").compute()) is np.ndarray


def test_random_chunks_differ_and_repeat():
    with our_backend():
        first, again = (da.random.default_rng(1).random(40, chunks=10).compute() for _ in range(2))
    assert_same(first, again.numpy())
    assert len(set(first.tolist())) == 40


def test_a_dask_operand_takes_over():
    ours, theirs = ha.asarray(X), chunked(Y)
    for result in (ours + theirs, theirs + ours, np.add(ours, theirs)):
        assert_same(result.compute(), X + Y)


def test_a_dtype_that_devices_lack_is_refused_at_once():
    with pytest.raises(TypeError):
        da.from_array(np.array(["text"])).to_backend("ha_ndarray")


def test_tokens_follow_the_values():
    x = ha.asarray(X)
    tokens = [dask.tokenize.tokenize(each) for each in (x, ha.asarray(X.T.copy()).T, x * 2, x.reshape(6, 24), X)]
    assert tokens[0] == tokens[1]
    assert len(set(tokens)) == 4


def test_sizeof_counts_the_bytes_that_are_held():
    assert dask.sizeof.sizeof(ha.asarray(X) * 2) == X.nbytes
    assert dask.sizeof.sizeof(ha.broadcast_to(ha.asarray(X), (100, 24, 6))) == X.nbytes


def test_a_chain_is_one_kernel_for_each_chunk_and_none_is_left_pending(fused):
    x = chunked(X).to_backend("ha_ndarray").persist()
    with ha.profile() as profile:
        result = (np.exp(-x * x) / 2 + np.sin(x)).persist()
    assert len(profile.kernels) == x.npartitions
    assert launches(*result.dask.values()) == 0


@pytest.fixture(scope="module")
def client(register, tmp_path_factory):
    """Two workers, on a machine where PoCL offers two devices."""
    with distributed.Client(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_BYTES,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(tmp_path_factory.mktemp("workers")),
        env={"POCL_DEVICES": "pthread pthread", "HA_DEVICE": "Portable Computing Language"},
        set_as_default=False,
    ) as client:
        register(client)
        yield client


def assert_workers_share_the_machine(client):
    def share():
        device = ha.default_device()
        return device.number, device.target.compute_units, device.pool.limit

    numbers, cores, idle_limits = zip(*client.run(share).values(), strict=True)
    assert len(set(numbers)) == 2
    assert cores == (1, 1)
    assert max(idle_limits) <= WORKER_BYTES // 10


def test_workers_share_the_machine(client):
    assert_workers_share_the_machine(client)


def test_a_result_is_computed_by_its_own_task_and_lets_go_of_its_inputs(client):
    def total():
        return {"total": ha.asarray(np.ones(10**6)).sum()}

    def state(result):
        with ha.profile() as profile:
            result["total"].eval()
        return len(profile.kernels), ha.default_device().pool.used_bytes < 10**6

    worker = next(iter(client.nthreads()))
    result = client.submit(total, workers=[worker])
    assert client.submit(state, result, workers=[worker]).result() == (0, True)
    assert_same(result.result()["total"], 1e6)


def test_chunks_move_between_workers(client):
    first, second = client.nthreads()
    chunk = client.scatter(ha.asarray(X).T, workers=[first])
    assert_same(client.submit(np.negative, chunk, workers=[second]).result(), -X.T)
    assert client.nbytes(summary=False)[chunk.key] == X.nbytes


def test_the_example_agrees_with_numpy(client):
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "larger_than_memory.py"))
    coordinates = [each for seed in (0, 1) for each in example["random_places"](4000, 1000, seed)]
    on_host = client.gather(client.compute([each.to_backend("numpy") for each in coordinates]))
    mean = client.compute(example["distances"](*coordinates).mean()).result()
    assert_close(mean, example["distances"](*on_host).mean(), epsilons=64)


def test_a_worker_killed_midway_is_replaced(client):
    victim, victim_pid = next(iter(client.run(os.getpid).items()))
    x = client.persist(chunked(X).to_backend("ha_ndarray"), workers=[victim], allow_other_workers=True)
    client.gather(distributed.futures_of(x))
    assert client.has_what()[victim]

    def fatal_to_the_victim(block):
        if os.getpid() == victim_pid:
            os.kill(victim_pid, signal.SIGKILL)
        return block * 2

    doubled = client.compute(x.map_blocks(fatal_to_the_victim, meta=x), workers=[victim], allow_other_workers=True)
    assert_same(doubled.result(PATIENCE_SECONDS), X * 2)
    client.wait_for_workers(2, PATIENCE_SECONDS)
    assert victim_pid not in client.run(os.getpid).values()
    assert_workers_share_the_machine(client)
