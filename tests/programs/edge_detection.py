"""A median filter, a Gaussian blur, Sobel edges and histogram equalisation of an image."""

import numpy as np

ARGUMENTS = (24,)


def filtered(image, kernel):
    padded = np.pad(image, len(kernel) // 2, mode="reflect")
    result = np.zeros_like(image)
    for row, column in np.ndindex(kernel.shape):
        result += kernel[row, column] * padded[row : row + image.shape[0], column : column + image.shape[1]]
    return result


def run(size):
    image = np.fromfunction(lambda y, x: np.sin(x * y / size) + (np.hypot(x, y) < 0.7 * size), (size, size))
    image = np.median(np.lib.stride_tricks.sliding_window_view(image, (3, 3)), axis=(-2, -1))
    bell = np.exp(-(np.arange(-2, 3) ** 2) / 2)
    blurred = filtered(image, np.outer(bell, bell) / bell.sum() ** 2)
    sobel = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]])
    edges = np.hypot(filtered(blurred, sobel), filtered(blurred, sobel.T))
    counts, bins = np.histogram(edges, bins=64)
    equalised = np.interp(edges, bins[1:], counts.cumsum() / edges.size)
    return edges, equalised
