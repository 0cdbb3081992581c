"""The public namespace, a module per section of the Array API standard."""
