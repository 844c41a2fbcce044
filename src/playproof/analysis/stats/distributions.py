"""The normal distribution and Student's t. Importing scipy's would cost a fifth of a short command."""

from functools import lru_cache
from itertools import count
from math import erfc, exp, inf, isnan, lgamma, log, log1p, pi, sqrt
from statistics import NormalDist

_PRECISION = 1e-15


def normal_tail(z: float) -> float:
    """The chance that a standard normal value is above `z`."""
    return erfc(z / sqrt(2)) / 2


def normal_critical(tail: float) -> float:
    """The value above which a standard normal one lies with the chance `tail`."""
    if tail in (0, 1):
        return -inf if tail else inf
    return -NormalDist().inv_cdf(tail)


def t_tail(t: float, freedom: float) -> float:
    """The chance that a value from Student's t, with these degrees of freedom, is above `t`."""
    if isnan(t + freedom):
        return t + freedom
    if t < 0:
        return 1 - t_tail(-t, freedom)
    if t < 2:
        return 0.5 - t * _density(t, freedom) * _centre_series(t, freedom)
    return _density(t, freedom) * (t / freedom + 1 / t) * _tail_fraction(t, freedom) if t < inf else 0.0


@lru_cache(maxsize=4096)
def t_critical(z: float, freedom: float) -> float:
    """The value that is as rare in Student's t as the positive `z` is in the normal distribution."""
    # Newton's method. The answer is above z and the tail is convex, so no step goes too far.
    wanted, t, step = normal_tail(z), z, inf
    while step > 1e-12 * t:
        step = (t_tail(t, freedom) - wanted) / _density(t, freedom)
        t += step
    return t


def _density(t: float, freedom: float) -> float:
    if freedom < 1000:
        log_peak = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - log(freedom * pi) / 2
    else:  # Stirling's series, since two large lgammas would cancel each other's digits
        log_peak = -log(2 * pi) / 2 - 1 / (4 * freedom) + 1 / (24 * freedom**3)
    return exp(log_peak - (freedom + 1) / 2 * log1p(t * t / freedom))


def _centre_series(t: float, freedom: float) -> float:
    """The hypergeometric function 2F1((freedom + 1) / 2, 1; 3 / 2; x), which converges fast near t = 0."""
    x, total, term = t * t / (freedom + t * t), 1.0, 1.0
    for n in count():
        term *= x * (freedom + 1 + 2 * n) / (3 + 2 * n)
        total += term
        if term < _PRECISION * total:
            break
    return total


def _tail_fraction(t: float, freedom: float) -> float:
    """2F1(1 / 2, 1; freedom / 2 + 1; -freedom / t^2), as Gauss's continued fraction, by Lentz's method."""
    value, numerators, denominators = 1.0, 1.0, inf
    for n in count(1):
        term = n * (freedom + n - 1) / ((freedom + 2 * n - 2) * (freedom + 2 * n)) * freedom / (t * t)
        numerators, denominators = 1 + term / numerators, 1 + term / denominators
        value *= numerators / denominators
        if abs(numerators / denominators - 1) < _PRECISION:
            break
    return 1 / value
