"""What the tests of every key-encapsulation scheme share."""

from hashlib import shake_128

import numpy as np

from ringspark._native import text

SCHEMES = text("rs_kem_names").split()
BACKENDS = text("rs_backends").split()


def batch(values):
    """Stack byte strings as the rows of a writable array."""
    return np.array([np.frombuffer(value, np.uint8) for value in values])


def rows(array):
    return [row.tobytes() for row in array]


def seeded(label, count, width):
    """Repeatable random rows."""
    stream = shake_128(label.encode()).digest(count * width)
    return np.frombuffer(stream, np.uint8).reshape(count, width).copy()
