"""The primitives that the methods are written on, and every speed trick.

Each primitive's docstring shows the NumPy that it equals. To learn a method, read that and stop.
"""
