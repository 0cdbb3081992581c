"""Random programs that must do under ha_ndarray what they do under NumPy. In `tests/`: `python -m fuzzing --help`."""
