"""The public namespace, a module for each family of functions."""
