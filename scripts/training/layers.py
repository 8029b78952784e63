"""Converts weights between the floats that are trained and the quantised layout that the engine reads."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from .model import Parameters

UNITS = 32
ACTIVATION_SCALE, WEIGHT_SCALE = 256, 1024
# The weight of a count is a byte, in the scale of the activations.
MAX_COUNT_WEIGHT = 127 / ACTIVATION_SCALE
RIDGE, MAX_SAMPLES = 1.0, 200_000

Array = jax.Array | np.ndarray


@dataclass(frozen=True)
class Whitening:
    """Counts are strongly correlated, and their small differences decide the game. So training sees whitened inputs.
    Whitening is linear, and is folded into the weights afterwards."""

    mean: np.ndarray
    covariance: np.ndarray
    basis: np.ndarray

    @staticmethod
    def of(counts: np.ndarray) -> "Whitening":
        covariance = np.cov(counts, rowvar=False) + RIDGE * np.eye(counts.shape[1])
        variances, axes = np.linalg.eigh(covariance)
        basis = axes / np.sqrt(variances) @ axes.T
        return Whitening(counts.mean(0).astype("float32"), covariance, basis.astype("float32"))

    def fold(self, weights: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The weights for the raw counts, and the change to the bias."""
        folded = self.basis @ weights
        return folded, -(self.mean @ folded)

    def unfold(self, weights: jax.Array) -> tuple[jax.Array, jax.Array]:
        return jnp.asarray(np.linalg.inv(self.basis)) @ weights, self.mean @ weights

    def rounded(self, weights: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Weights rounded to bytes, and the change to the bias. Each count's rounding error is offset in the weights of
        the correlated counts that are still to be rounded."""
        spread = np.linalg.cholesky(np.linalg.inv(self.covariance)).T
        result = np.array(weights, "float64")
        for count in range(len(spread)):
            exact = result[..., count, :].copy()
            near = np.clip(np.rint(exact * ACTIVATION_SCALE) / ACTIVATION_SCALE, -MAX_COUNT_WEIGHT, MAX_COUNT_WEIGHT)
            result -= (spread[count] / spread[count, count])[:, None] * (exact - near)[..., None, :]
        return jnp.asarray(result, "float32"), jnp.asarray(self.mean @ (np.asarray(weights) - result), "float32")


Conversion = Callable[[Whitening, jax.Array], tuple[jax.Array, jax.Array]]


@dataclass(frozen=True)
class CountLayers:
    """The layers whose inputs are counts. Each is given by the names of its weights and bias, and its whitening."""

    layers: list[tuple[str, str, Whitening]]

    def fit(self, train: Callable[[Parameters], Parameters], start: Parameters, is_trained: bool) -> Parameters:
        """Runs `train` on whitened parameters, and returns weights that the engine can hold."""
        whitened = train(self.converted(start, Whitening.unfold) if is_trained else start)
        return self.converted(self.converted(whitened, Whitening.fold), Whitening.rounded)

    def folded(self, whitened: Parameters) -> tuple[Parameters, jax.Array]:
        """The weights for the raw counts, and a penalty that keeps each within a byte."""
        weights = self.converted(whitened, Whitening.fold)
        excess = jnp.concatenate([jnp.abs(weights[name]).ravel() for name, _, _ in self.layers])
        return weights, jnp.sum(jax.nn.relu(excess - 0.95 * MAX_COUNT_WEIGHT) ** 2)

    def converted(self, parameters: Parameters, convert: Conversion) -> Parameters:
        result = dict(parameters)
        for name, bias, whitening in self.layers:
            result[name], shift = convert(whitening, parameters[name])
            result[bias] += shift
        return result


def rounded(values: jax.Array, scale: int) -> jax.Array:
    """Rounds to multiples of 1/scale, with the gradient of the identity (the straight-through estimator)."""
    exact = jax.lax.stop_gradient(values)
    return jnp.floor(exact.astype("float32") * scale + 0.5).astype(values.dtype) / scale + (values - exact)


def thinned(rows: np.ndarray) -> np.ndarray:
    """A sample of the rows that is large enough to estimate their covariance."""
    return rows[:: 1 + len(rows) // MAX_SAMPLES]


@dataclass(frozen=True)
class Field:
    """A field of a network's Rust struct. A layer interleaves the weights of as many inputs as fill 32 bits. A layer
    of bytes is stored in parts of UNITS outputs."""

    shape: tuple[int, ...]
    scale: int
    is_layer: bool = False
    number: str = "<i2"

    @property
    def size(self) -> int:
        return int(np.prod(self.shape)) * np.dtype(self.number).itemsize

    @property
    def limit(self) -> float:
        return np.iinfo(self.number).max / self.scale

    def order(self) -> np.ndarray:
        """For each number of the file, its index among the weights."""
        indices = np.arange(np.prod(self.shape))
        if not self.is_layer:
            return indices
        side_by_side, part = (4, UNITS) if self.number == "i1" else (2, self.shape[-1])
        return indices.reshape(-1, side_by_side, self.shape[-1] // part, part).transpose(2, 0, 3, 1).ravel()

    def encode(self, values: Array) -> bytes:
        scaled = np.rint(np.asarray(values) * self.scale)
        if np.abs(scaled).max() > np.iinfo(self.number).max:
            raise OverflowError("a weight does not fit its bits; train with more games")
        return scaled.ravel()[self.order()].astype(self.number).tobytes()

    def decode(self, content: bytes) -> jax.Array:
        scaled = np.frombuffer(content, self.number)[self.order().argsort()]
        return jnp.asarray(scaled.reshape(self.shape) / self.scale, "float32")


def count_layer(*shape: int) -> Field:
    return Field((*shape, UNITS), ACTIVATION_SCALE, is_layer=True, number="i1")


def size_of(fields: dict[str, Field]) -> int:
    return sum(field.size for field in fields.values())


def encode(fields: dict[str, Field], weights: dict[str, jax.Array]) -> bytes:
    return b"".join(field.encode(weights[name]) for name, field in fields.items())


def decode(fields: dict[str, Field], content: bytes) -> dict[str, jax.Array]:
    weights = {}
    for name, field in fields.items():
        weights[name], content = field.decode(content[: field.size]), content[field.size :]
    return weights
