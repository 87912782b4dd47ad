"""Compiled code. Straight-line maths is `@traced`; loops and branches are Numba; data lies in `Struct`s."""
