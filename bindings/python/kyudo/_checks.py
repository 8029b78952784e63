"""Argument checks, whose errors name the argument."""

import numbers
import operator


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")


def whole(name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not 0 <= (number := operator.index(value)) < 2**64:
        raise ValueError(f"{name} must be {'0 or more' if number < 0 else 'less than 2**64'}")
    return number


def seconds(name: str, value: object) -> None:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number of seconds, not {type(value).__name__}")
    if not float(value) >= 0:
        raise ValueError(f"{name} must be 0 seconds or more, not {value}")
