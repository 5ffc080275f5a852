"""What the five networks share as models. Listing models loads this file, so torch is imported only when used."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training

from .._shared.paper_inputs import PREPARATION_SETTINGS, in_table_2_order, learn_preparation, prepared

if TYPE_CHECKING:
    from torch import Tensor

    from .phase_net import PhaseNet

# The defaults are from the paper's section 4 and Table 5, and the ranges to search from its Table 4.
_COMMON_SETTINGS = (
    Setting("epochs", 100, low=1, high=10_000, tune=False),
    Setting("learning_rate", 0.001, choices=(0.01, 0.001, 0.0001)),
    Setting("batch_size", 32, choices=(16, 32, 64)),
    Setting("optimizer", "adam", choices=("adam", "rmsprop", "sgd")),
    Setting("dropout", 0.2, low=0.1, high=0.5),
    *PREPARATION_SETTINGS,
)
_SETTINGS_BY_BLOCK = {
    "conv": (
        Setting("filters", 64, choices=(32, 64, 128)),
        Setting("kernel", 3, choices=(3, 5)),
        Setting("conv_activation", "relu", choices=("relu", "tanh")),
    ),
    "lstm": (Setting("units", 64, choices=(32, 64, 128)),),
    # Table 4's "LSTM/Attention activation" applies to the attention layer. The LSTM keeps tanh.
    "attention": (Setting("attention_activation", "tanh", choices=("relu", "sigmoid", "tanh")),),
}
# Bounds the memory of a prediction.
_ROWS_AT_ONCE = 2048


class PaperNetwork(Model):
    """A `PhaseNet` with its prepared inputs and standardised yield. A subclass names its `blocks`."""

    blocks: ClassVar[tuple[str, ...]]
    kinds = ("cycles",)
    gpu_from_rows = 0
    preparation: np.ndarray
    yield_scale: np.ndarray
    """The mean and standard deviation of the training yields, in kg/ha."""
    net: "PhaseNet"

    def __init_subclass__(cls) -> None:
        block_settings = [setting for block in cls.blocks for setting in _SETTINGS_BY_BLOCK[block]]
        cls.settings = (*_COMMON_SETTINGS, *block_settings)

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.fit_many([(self, samples, yield_kg_ha, training)])

    @classmethod
    def fit_many(cls, fits: Sequence[tuple[Any, Samples, np.ndarray, Training]]) -> None:
        from .training_loop import train

        # The fits differ only in their seed, so the first speaks for all.
        first, samples, yield_kg_ha, training = fits[0]
        if not samples.channels:
            raise ValueError("it needs weather for the days on which past crops grew")
        preparation = learn_preparation(in_table_2_order(samples), first.chosen)
        deviation_kg_ha = yield_kg_ha.std() or 1.0
        yield_scale = np.array([yield_kg_ha.mean(), deviation_kg_ha])
        nets = []
        seeds = []
        for model, _samples, _yield_kg_ha, own_training in fits:
            model._build(preparation, yield_scale, own_training.seed)
            nets.append(model.net)
            seeds.append(own_training.seed)
        train(
            nets,
            seeds,
            examples=first._standardised(samples, yield_kg_ha),
            validation=first._standardised(*training.validation) if training.validation else None,
            chosen=first.chosen,
            training=training,
            kg_ha_per_unit=deviation_kg_ha,
        )

    def predict(self, samples: Samples) -> np.ndarray:
        mean_kg_ha, deviation_kg_ha = self.yield_scale
        return self._apply(self.net, samples) * deviation_kg_ha + mean_kg_ha

    def attention(self, samples: Samples) -> np.ndarray | None:
        """Row × phase × variable, adding up to 1 in each row. None for a network without attention."""
        if self.net.attend is None:
            return None
        by_step = self._apply(self.net.attention, samples)
        by_input = by_step @ self._input_shares(step_count=by_step.shape[1])
        return by_input.reshape(len(samples), len(samples.channels), -1).transpose(0, 2, 1)

    def save(self) -> dict[str, np.ndarray]:
        from .._shared.networks import saved_weights

        return {"preparation": self.preparation, "yield_scale": self.yield_scale, **saved_weights(self.net)}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        from .._shared.networks import load_weights

        self._build(state["preparation"], state["yield_scale"], seed=0)
        load_weights(self.net, state)

    def _build(self, preparation: np.ndarray, yield_scale: np.ndarray, seed: int) -> None:
        from .._shared.networks import seeded
        from .phase_net import PhaseNet

        self.preparation = preparation
        self.yield_scale = yield_scale
        with seeded(seed):
            self.net = PhaseNet(preparation.shape[1], self.blocks, self.chosen).eval()

    def _inputs(self, samples: Samples) -> np.ndarray:
        return prepared(in_table_2_order(samples), self.preparation)

    def _standardised(self, samples: Samples, yield_kg_ha: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs, row × input, and the standardised yields."""
        mean_kg_ha, deviation_kg_ha = self.yield_scale
        return self._inputs(samples), (yield_kg_ha - mean_kg_ha) / deviation_kg_ha

    def _apply(self, function: "Callable[[Tensor], Tensor]", samples: Samples) -> np.ndarray:
        """What a function of the network gives for the samples' inputs."""
        import torch

        with torch.no_grad():
            batches = torch.from_numpy(self._inputs(samples)).split(_ROWS_AT_ONCE)
            return torch.cat([function(batch) for batch in batches]).double().numpy()

    def _input_shares(self, step_count: int) -> np.ndarray:
        """Step × input: how each step's attention is shared out for Table 9.

        An input's share goes by how many of the step's convolution windows see it: 1:2:2:1 at the paper's settings.
        """
        if self.net.conv is None:
            return np.eye(step_count)
        windows_seeing = np.convolve(np.ones(self.net.conv.kernel_size), np.ones(self.net.pool_size))
        shares = np.zeros((step_count, self.preparation.shape[1]))
        for step in range(step_count):
            first_input = step * self.net.pool_size
            shares[step, first_input : first_input + len(windows_seeing)] = windows_seeing / windows_seeing.sum()
        return shares
