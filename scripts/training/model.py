"""What the fit needs to know about a network."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import numpy as np

Parameters = dict[str, jax.Array]
Rows = np.ndarray


@dataclass(frozen=True)
class Model:
    variants: dict[str, int]
    """The variants to play, each with its share of the games."""
    nodes: int
    """The default search effort behind a label."""
    columns: int
    """The inputs in a row of `kyudo training inputs`."""
    initialise: Callable[[np.random.Generator], Parameters]
    logits: Callable[[Parameters, jax.Array], jax.Array]
    """The log-odds that the mover wins, for each row."""
    augment: Callable[[jax.Array], jax.Array]
    export: Callable[[Parameters], bytes]


def noise(random: np.random.Generator, spread: float, *shape: int) -> jax.Array:
    return jax.numpy.asarray(random.normal(0, spread, shape), "float32")


def quantised(*fields: tuple[jax.Array, int]) -> bytes:
    """Each field times its scale, as little-endian 16-bit integers."""
    scaled = np.concatenate([np.rint(np.asarray(field) * scale).ravel() for field, scale in fields])
    if np.abs(scaled).max() > np.iinfo(np.int16).max:
        raise OverflowError("a weight does not fit 16 bits; train with more games")
    return scaled.astype("<i2").tobytes()
