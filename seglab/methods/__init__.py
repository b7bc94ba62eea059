"""The clustering methods, from scratch: numba kernels under one Python loop each."""
