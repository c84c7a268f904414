import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from cityshift.core.probabilities import shortened


def test_shortening_keeps_the_sum_the_winner_ties_and_the_size_of_small_values():
    values = np.random.default_rng(0).dirichlet([0.2] * 4, 5000).astype(np.float32)
    values[:3] = [[0.25] * 4, [0, 0, 1, 0], [0.49999, 0.50001, 0, 0]]
    short = shortened(values)
    assert_array_equal(short[:2], values[:2])
    assert_array_equal(short.argmax(axis=1), values.argmax(axis=1))
    assert_allclose(short.sum(axis=1), 1, atol=1e-6)
    assert_allclose(short, values, atol=3 * 2**-10)
    assert (short >= values / 2 - 1e-30).all()
