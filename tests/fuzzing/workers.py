"""Runs blocks of seeds in other processes, and outlives those that crash or hang."""

import multiprocessing
import time
import traceback
import zlib
from multiprocessing.connection import wait
from typing import NamedTuple

import pytest
from conftest import gpu_shaped_device, reshaped_device

import ha_ndarray as ha
from ha_ndarray.schedule import tuning

from . import calls, checking, writes
from .patterns import PATTERNS

HANG_SECONDS = 120


class Outcome(NamedTuple):
    seed: int
    statements: int = 0
    compiled: int = 0
    digest: int = 0  # of the program's text, to count the distinct ones
    failure: tuple[str, str] | None = None


def _compiled():
    return ha.cache_info().misses - ha.cache_info().disk_hits


def _check_calls(seed, options):
    patterns = [each for each in PATTERNS if not options.only or each.name in options.only]
    statements = calls.Program(seed, options.block, patterns).statements
    if options.unread:
        statements = [each for each in statements if each.function or each.result]
    return [each.text for each in statements], checking.report(statements, repeated=seed % 2, unread=options.unread)


def _check_writes(seed, options):
    if options.jit:
        return writes.check_jitted(seed), None
    program = writes.Program(seed, analysis=seed % 2)
    program.run()
    return program.lines, None


def check(seed, options):
    before = _compiled()
    try:
        lines, failure = (_check_writes if options.writes else _check_calls)(seed, options)
    except (Exception, pytest.fail.Exception) as error:
        lines, failure = [], (f"uncaught {type(error).__name__}", traceback.format_exc())
    digest = zlib.crc32("\n".join(lines).encode())
    return Outcome(seed, len(lines), _compiled() - before, digest, failure)


def _serve(connection, options, check):
    device = gpu_shaped_device() if options.gpu_shape else ha.default_device()
    if options.stress:
        vars(tuning).update(writes.STRESS)
    while True:
        for seed in connection.recv():
            ha.set_default_device(device)
            if options.tape:
                ha.set_default_device(
                    reshaped_device(tape_elements=options.tape[seed // options.block % len(options.tape)])
                )
            connection.send(check(seed, options))


class _Worker:
    def __init__(self, seeds, options, check):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, options, check), daemon=True)
        self.process.start()
        theirs.close()
        self.give(seeds)

    def give(self, seeds):
        self.seeds, self.heard = seeds, time.monotonic()
        self.connection.send(seeds)

    def outcome(self):
        """That of the next seed, once it is known."""
        try:
            if self.connection.poll():
                return self.connection.recv()
            if time.monotonic() - self.heard < HANG_SECONDS:
                return None
            kind = "hang"
        except EOFError, ConnectionError:
            kind = "crash"
        self.stop()
        return Outcome(self.seeds[0], failure=(kind, f"# the worker ended with code {self.process.exitcode}"))

    def stop(self):
        self.process.kill()
        self.process.join()


def outcomes(seeds, options, check=check):
    """The outcome of each seed of a range, in the order in which they finish."""
    blocks = (seeds[at : at + options.block] for at in range(0, len(seeds), options.block))
    workers = [_Worker(block, options, check) for _, block in zip(range(options.workers), blocks, strict=False)]
    try:
        while workers:
            wait([worker.connection for worker in workers], timeout=1)
            for worker in list(workers):
                if outcome := worker.outcome():
                    worker.seeds, worker.heard = worker.seeds[1:], time.monotonic()
                    rest = worker.seeds or next(blocks, None)
                    if not rest or not worker.process.is_alive():
                        worker.stop()
                        workers.remove(worker)
                        workers += [_Worker(rest, options, check)] if rest else []
                    elif not worker.seeds:
                        worker.give(rest)
                    yield outcome
    finally:
        for worker in workers:
            worker.stop()
