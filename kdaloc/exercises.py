"""The helpers that an assignment's checks call. This module contains no solution."""

import copy
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np


def attempt(answer: Callable[..., Any], *arguments: Any) -> Any:
    """Call a student's function on copies of the arguments. It must not call kdaloc."""
    kdaloc_calls = []

    def record_call(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and str(frame.f_globals.get("__name__")).startswith("kdaloc."):
            kdaloc_calls.append(frame.f_code.co_name)

    copied_arguments = copy.deepcopy(arguments)
    previous_profiler = sys.getprofile()
    sys.setprofile(record_call)
    try:
        result = answer(*copied_arguments)
    finally:
        sys.setprofile(previous_profiler)
    if kdaloc_calls:
        raise AssertionError(
            f"Your answer calls kdaloc ({kdaloc_calls[0]}). Implement it yourself."
        )
    return result


def expect(value: Any, right: Any, hint: str = "", mistakes: dict[str, Any] | None = None) -> None:
    """Fail unless `value` is close to `right`. `mistakes` maps a hint to the value it explains."""
    if _is_close(value, right):
        return
    matching_hints = [text for text, wrong in (mistakes or {}).items() if _is_close(value, wrong)]
    if matching_hints:
        hint = matching_hints[0]
    elif value is None:
        hint = "Does your function return its result?"
    elif np.shape(value) != np.shape(right):
        hint = f"The result has shape {np.shape(value)}; expected {np.shape(right)}."
    raise AssertionError(f"Expected\n{np.asarray(right)}\nbut got\n{value}\n{hint}")


def _is_close(actual: Any, expected: Any) -> bool:
    if actual is None or np.shape(actual) != np.shape(expected):
        return False
    return np.allclose(actual, expected, rtol=1e-5, atol=1e-7, equal_nan=True)
