"""Heat spreads through a plate from one hot edge and a hot spot. The update is NumPy's usual in-place stencil."""

import timeit

import numpy as np
from matplotlib.figure import Figure

import ha_ndarray as ha


def simulate(xp, side, steps):
    u = xp.zeros((side, side))
    u[0] = 100
    for _ in range(steps):
        u[side // 2 : side // 2 + side // 16, side // 4 : side // 3] = 80
        u[1:-1, 1:-1] += 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
    return np.asarray(u)


def main(side=512, steps=2000, picture="heat_diffusion.png"):
    plate = simulate(ha, side, steps)
    error = np.abs(plate - simulate(np, side, steps)).max()
    for xp in (ha, np):
        print(f"{xp.__name__:11} {timeit.timeit(lambda xp=xp: simulate(xp, side, steps), number=1):.2f} s")
    figure = Figure(layout="constrained")
    figure.colorbar(figure.subplots().imshow(plate, cmap="inferno"), label="temperature")
    figure.savefig(picture)
    print(f"largest difference from NumPy: {error}; drew {picture}")
    return error


if __name__ == "__main__":
    main()
