"""The batch-normalised GRU of Yuan and Tian (2019), sections 2 and 3."""

from collections.abc import Sequence
from math import ceil
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from torch import Tensor

from replication.models._neural.gru_stack import GRUStack
from replication.models._neural.network import Arrays, NetworkClassifier, dense, glorot
from replication.models._neural.training import Weights
from replication.models.devices import at_most

#: The products that each placement of batch normalisation covers.
PLACEMENTS = {"hidden": ("zr", "c"), "input": ("x",), "both": ("x", "zr", "c"), "none": ()}
_FIRST_GAMMA = 0.1  # a small first scale keeps the gates out of saturation
_A_THREAD = 8192  # numbers of the state; on fewer, a thread costs more in waiting than it saves
_MOMENT_WINDOWS = 20_000  # enough to fix a mean within 1 % of a deviation


class BNGRUClassifier(NetworkClassifier):
    """GRU layers over the window, a sigmoid feature layer, and a softmax.

    ``X`` is (samples, horizon, variables) or (samples, variables), in engineering units.

    Args:
        hidden_size: Width of the state and of the features.
        layers: Number of stacked GRU layers.
        batch_norm: 'hidden' normalises the hidden-to-hidden products, as the paper does, and 'none'
            gives its plain GRU. 'input' and 'both' are for comparison.
        scaling: 'standard', 'minmax', 'robust' or 'none'; fitted on the training data.
        epochs: Passes over the training data.
        batch_size: Windows in each step of Adam.
        learning_rate: Adam's step size.
        weight_decay: Weight of an L2 penalty on all weights.
        keep_epochs: Keep each epoch's weights, for ``staged_predict_proba``.
        device: 'cpu', 'cuda', 'cuda:N', or 'auto' for a CUDA GPU where torch sees one. A GPU that
            torch cannot use gives the CPU.
        random_state: Seed of the starting weights, the batches and any noise.

    Attributes:
        weights_: The trained weights, as NumPy arrays by name.
        epoch_weights_: ``weights_`` after each epoch with ``keep_epochs``, and else empty.
        loss_curve_: Each epoch's mean training loss, (epochs,).
        classes_: The labels, sorted, (classes,).
        window_shape_: ``[horizon, variables]`` of the training windows.
        centre_: What is subtracted from each variable, (variables,).
        spread_: What each variable is then divided by, (variables,).
        n_features_in_: The length of the second axis of ``X``.
        feature_names_in_: The columns' names, if ``X`` was a data frame.
    """

    def __init__(
        self,
        hidden_size: int = 30,
        layers: int = 1,
        *,
        batch_norm: str = "hidden",
        scaling: str = "robust",
        epochs: int = 30,
        batch_size: int = 128,
        learning_rate: float = 3e-3,
        weight_decay: float = 0.0,
        keep_epochs: bool = False,
        device: str = "auto",
        random_state: int | None = None,
    ) -> None:
        self.hidden_size = hidden_size
        self.layers = layers
        self.batch_norm = batch_norm
        self.scaling = scaling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.keep_epochs = keep_epochs
        self.device = device
        self.random_state = random_state

    @classmethod
    def fit_together(cls, copies: Sequence[Self], X: ArrayLike, y: ArrayLike) -> None:
        """Fit copies as one stack, on no more threads than its states can keep busy."""
        model = copies[0]
        for name in ("hidden_size", "layers", "batch_size"):
            check_scalar(getattr(model, name), name, Integral, min_val=1)
        with at_most(ceil(len(copies) * model.hidden_size * model.batch_size / _A_THREAD)):
            super().fit_together(copies, X, y)

    def _initial(self, rng: np.random.Generator) -> Arrays:
        if self.batch_norm not in PLACEMENTS:
            raise ValueError(f"batch_norm must be in {list(PLACEMENTS)}, got {self.batch_norm!r}.")
        size, w = self.hidden_size, {}
        for layer in range(self.layers):
            inputs = size if layer else self.window_shape_[1]
            for name, (rows, gates) in {"x": (inputs, 3), "zr": (size, 2), "c": (size, 1)}.items():
                w[f"W_{name}{layer}"] = np.hstack([glorot(rng, rows, size) for _ in range(gates)])
                if name in PLACEMENTS[self.batch_norm]:
                    w[f"gamma_{name}{layer}"] = np.full((gates * size, 1), _FIRST_GAMMA)
            w |= {f"b{layer}": np.zeros((3 * size, 1)), f"h{layer}": np.zeros((size, 1))}
        return w | dense(rng, "o", size, size) | dense(rng, "softmax", len(self.classes_), size)

    def _stack(self, w: Weights) -> GRUStack:
        return GRUStack(w)

    def _statistics(self, w: Weights, x: Tensor) -> Weights:
        if self.batch_norm == "none":
            return {}
        spaced = x[:, :: ceil(x.shape[1] / _MOMENT_WINDOWS)]
        return GRUStack(w).moments(self._encoder(x)(spaced))
