"""Devices, queues, memory and compiled programs. The only layer that imports pyopencl."""
