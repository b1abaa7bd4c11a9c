"""Validation of the arguments that several functions share."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import (
    Interval,
    StrOptions,
    validate_parameter_constraints,
    validate_params,
)


class _NumericInterval(Interval):
    """An interval that excludes booleans, which Python counts as integers."""

    def is_satisfied_by(self, value: Any) -> bool:
        return not isinstance(value, bool) and super().is_satisfied_by(value)


POSITIVE_REAL = _NumericInterval(Real, 0, None, closed="neither")
POSITIVE_INTEGER = _NumericInterval(Integral, 1, None, closed="left")
OPEN_UNIT_INTERVAL = _NumericInterval(Real, 0, 1, closed="neither")


def make_string_options(*options: str) -> Any:
    """Return the constraint that a parameter is one of `options`."""
    return StrOptions(set(options))


def validate_arguments[F: Callable[..., Any]](**constraints: list[Any]) -> Callable[[F], F]:
    """Decorate a function so that each named argument must satisfy one of its `constraints`."""
    return validate_params(constraints, prefer_skip_nested_validation=False)


def validate_attributes(instance: object, owner_name: str, **constraints: list[Any]) -> None:
    """Raise a ValueError unless each named attribute satisfies one of its `constraints`."""
    validate_parameter_constraints(constraints, vars(instance), owner_name)


def check_sample_weight(sample_weight: ArrayLike | None, row_count: int) -> np.ndarray:
    """Return one finite, non-negative weight per row. At least one is positive."""
    if sample_weight is None:
        return np.ones(row_count)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (row_count,):
        raise ValueError(f"sample_weight has shape {weights.shape}; expected ({row_count},).")
    is_valid = np.isfinite(weights) & (weights >= 0)
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(
            f"sample_weight[{index}] is {weights[index]}; expected a finite, non-negative number."
        )
    if not weights.any():
        raise ValueError("sample_weight is all zero; expected at least one positive weight.")
    return weights


def encode_groups(groups: ArrayLike | None, row_count: int) -> np.ndarray:
    """Return a group index from 0 for each row. With groups=None, each row is its own group."""
    if groups is None:
        return np.arange(row_count)
    group_labels = np.asarray(groups)
    if group_labels.shape != (row_count,):
        raise ValueError(f"groups has shape {group_labels.shape}; expected ({row_count},).")
    return np.unique(group_labels, return_inverse=True)[1]
