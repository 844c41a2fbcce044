"""Our Student's t and normal distribution agree with scipy's."""

from math import inf, isnan, nan

import numpy as np
import pytest
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from playproof.analysis.stats.distributions import normal_critical, normal_tail, t_critical, t_tail

FREEDOMS = [1, 2, 3, 4.5, 7, 30, 122, 999, 1000, 12_345, 1e6, 1e8]


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_the_tail_of_t(freedom):
    sizes = [0, 1.999999, 2, *np.geomspace(1e-4, 1e6, 200).tolist(), inf]
    for t in [*sizes, *(-size for size in sizes)]:
        assert t_tail(t, freedom) == pytest.approx(stdtr(freedom, -t), rel=1e-10, abs=1e-290)
    assert isnan(t_tail(nan, freedom))


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_the_critical_values_of_t(freedom):
    for z in np.linspace(0.5, 6, 45).tolist():
        assert t_critical(z, freedom) == pytest.approx(-stdtrit(freedom, ndtr(-z)), rel=1e-10)


def test_the_normal_distribution_far_into_its_tails():
    for z in [-inf, *np.linspace(-5, 35, 81).tolist(), inf]:
        assert normal_tail(z) == pytest.approx(ndtr(-z), rel=1e-10, abs=0)
        assert normal_critical(float(ndtr(-z))) == pytest.approx(-ndtri(ndtr(-z)), rel=1e-10)
