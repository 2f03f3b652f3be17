"""Intervals and paired tests on plain arrays.

Differences are candidate minus baseline, and tests are two-sided.
"""

from .auc import delong_test
from .estimate import Estimate, PairedTest
from .f1 import f1_interval
from .intervals import bootstrap_interval, corrected_t_interval, wilson_interval
from .paired import corrected_t_test, mcnemar_test, sign_flip_test, sign_test
from .series import block_bootstrap_interval, diebold_mariano_test

__all__ = [
    "Estimate",
    "PairedTest",
    "block_bootstrap_interval",
    "bootstrap_interval",
    "corrected_t_interval",
    "corrected_t_test",
    "delong_test",
    "diebold_mariano_test",
    "f1_interval",
    "mcnemar_test",
    "sign_flip_test",
    "sign_test",
    "wilson_interval",
]
