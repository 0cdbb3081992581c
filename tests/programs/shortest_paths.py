"""All shortest paths by Floyd and Warshall's method, and those from one node by Dijkstra's."""

import numpy as np

ARGUMENTS = (15,)


def dijkstra(lengths, start):
    distances, visited = np.full(len(lengths), np.inf), np.zeros(len(lengths), dtype=bool)
    distances[start] = 0
    while not visited.all():
        nearest = np.argmin(np.where(visited, np.inf, distances))
        if visited[nearest] or np.isinf(distances[nearest]):
            break
        visited[nearest] = True
        distances = np.minimum(distances, distances[nearest] + lengths[nearest])
    return distances


def run(size):
    source, target = np.indices((size, size))
    lengths = ((31 * source + 17 * target + source * target) % 101 + 1).astype(float)
    lengths[lengths > 40] = np.inf
    np.fill_diagonal(lengths, 0)
    distances = lengths.copy()
    for via in range(size):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return distances, dijkstra(lengths, 0)
