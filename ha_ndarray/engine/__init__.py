"""Plans, evaluation, storage cells and writes. One lock serialises all of it."""
