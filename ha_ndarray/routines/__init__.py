"""Kernels and host calls for what does not fuse: each routine turns a call node into steps."""
