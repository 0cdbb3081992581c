"""From a graph's wiring to kernel specs. Pure: it sees forms and wiring, never data or a device."""
