"""Solves Poisson's equation on a square by conjugate gradients, with a stencil in place of the matrix."""

import sys
import timeit

import numpy as np

import ha_ndarray as ha


def laplacian(grid):
    """The negative five-point Laplacian inside a grid whose border is zero."""
    return 4 * grid[1:-1, 1:-1] - grid[:-2, 1:-1] - grid[2:, 1:-1] - grid[1:-1, :-2] - grid[1:-1, 2:]


def conjugate_gradient(xp, source, tolerance):
    """The solution, and the number of steps that it took."""
    solution, residual = xp.zeros_like(source), source.copy()
    bordered = xp.pad(source, 1)
    direction = bordered[1:-1, 1:-1]
    squares = xp.sum(residual * residual)
    goal, steps = tolerance**2 * float(squares), 0
    while float(squares) > goal:
        image = laplacian(bordered)
        length = squares / xp.sum(direction * image)
        solution += length * direction
        residual -= length * image
        squares, previous = xp.sum(residual * residual), squares
        if xp is ha:
            # Nothing reads the solution until the end. Keeping it up to date gives every step the same kernels.
            ha.eval(solution, residual, squares)
        direction[...] = residual + squares / previous * direction
        steps += 1
    return solution, steps


def main(side=400):
    dtype, tolerance = (np.float64, 1e-8) if ha.default_device().target.has_float64 else (np.float32, 1e-4)
    source = np.random.default_rng(0).standard_normal((side, side)).astype(dtype)
    on_device = ha.asarray(source)

    solution, steps = conjugate_gradient(ha, on_device, tolerance)
    expected, _ = conjugate_gradient(np, source, tolerance)
    error = float(ha.linalg.norm(solution - expected)) / np.linalg.norm(expected)
    ours = timeit.timeit(lambda: conjugate_gradient(ha, on_device, tolerance)[0].numpy(), number=1)
    numpys = timeit.timeit(lambda: conjugate_gradient(np, source, tolerance), number=1)
    print(f"{side} x {side} unknowns in {solution.dtype}, {steps} steps")
    print(f"device:      {solution.device.name}")
    print(f"error:       {error:.1e} against NumPy")
    print(f"ha_ndarray:  {ours * 1e3:.0f} ms")
    print(f"NumPy:       {numpys * 1e3:.0f} ms ({numpys / ours:.1f} times as long)")
    return error


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
