"""Times every public function beside NumPy on a CPU, or CuPy on a GPU."""
