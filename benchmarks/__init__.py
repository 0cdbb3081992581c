"""Times ha_ndarray beside its peers: `python -m benchmarks --help`."""
