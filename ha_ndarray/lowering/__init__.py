"""NumPy's semantics for each operation, on nodes, cells and layouts."""
