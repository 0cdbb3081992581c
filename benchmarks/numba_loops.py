"""The loops that a Numba user would write for the cases of `analysis` and `products`."""

import numba
import numpy as np
from numba import prange

# Reassociation lets sums vectorise; the rest of fast-math would change what is computed.
parallel = numba.njit(parallel=True, fastmath={"reassoc", "nsz"}, error_model="numpy")


@parallel
def softmax(x):
    out = np.empty_like(x)
    for i in prange(x.shape[0]):
        top, total = x[i, 0], x.dtype.type(0)
        for j in range(x.shape[1]):
            top = max(top, x[i, j])
        for j in range(x.shape[1]):
            out[i, j] = np.exp(x[i, j] - top)
            total += out[i, j]
        for j in range(x.shape[1]):
            out[i, j] /= total
    return out


@parallel
def standardise(x):
    out, count = np.empty_like(x), x.dtype.type(x.shape[1])
    for i in prange(x.shape[0]):
        total = squares = x.dtype.type(0)
        for j in range(x.shape[1]):
            total += x[i, j]
        mean = total / count
        for j in range(x.shape[1]):
            squares += (x[i, j] - mean) * (x[i, j] - mean)
        deviation = np.sqrt(squares / count + x.dtype.type(1e-5))
        for j in range(x.shape[1]):
            out[i, j] = (x[i, j] - mean) / deviation
    return out


@parallel
def nearest_centre(points, centres):
    out = np.empty(len(points), points.dtype)
    for i in prange(len(points)):
        best = points.dtype.type(np.inf)
        for k in range(len(centres)):
            distance = points.dtype.type(0)
            for d in range(points.shape[1]):
                distance += (points[i, d] - centres[k, d]) * (points[i, d] - centres[k, d])
            best = min(best, distance)
        out[i] = best
    return out


@parallel
def monte_carlo(count):
    inside = 0
    for _ in prange(count):
        x, y = np.random.random(), np.random.random()
        inside += x * x + y * y < 1
    return 4 * inside / count


@parallel
def log_likelihood(x, mean, deviation):
    result = 0.0
    for i in prange(len(x)):
        result += -0.5 * ((x[i] - mean[i]) / deviation[i]) ** 2 - np.log(deviation[i])
    return result


@parallel
def total(x):
    result = x.dtype.type(0)
    for i in prange(len(x)):
        result += x[i]
    return result


@parallel
def greatest(x):
    return x.max()


@parallel
def position_of_greatest(x):
    return x.argmax()


@parallel
def row_sums(x):
    out = np.empty(x.shape[0], x.dtype)
    for i in prange(x.shape[0]):
        result = x.dtype.type(0)
        for j in range(x.shape[1]):
            result += x[i, j]
        out[i] = result
    return out


@parallel
def column_sums(x):
    out = np.zeros(x.shape[1], x.dtype)
    for i in prange(x.shape[0]):
        out += x[i]
    return out


@numba.njit
def running_total(x):
    return np.cumsum(x)


@parallel
def gather(x, positions):
    out = np.empty(len(positions), x.dtype)
    for i in prange(len(positions)):
        out[i] = x[positions[i]]
    return out


@parallel
def layer(x, w, b):
    out = x @ w
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = np.tanh(out[i, j] + b[j])
    return out


@parallel
def stacked_products(a, b):
    out = np.empty((a.shape[0], a.shape[1], b.shape[2]), a.dtype)
    for n in prange(a.shape[0]):
        for i in range(a.shape[1]):
            for j in range(b.shape[2]):
                total = a.dtype.type(0)
                for k in range(a.shape[2]):
                    total += a[n, i, k] * b[n, k, j]
                out[n, i, j] = total
    return out
