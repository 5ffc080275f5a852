"""The first paper's five networks, with its settings (Table 5) and search ranges (Table 4)."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

from .._shared.paper_inputs import PREPARATION, flattened, learn_preparation, prepared

if TYPE_CHECKING:
    from .phase_net import PhaseNet

_COMMON = (
    Setting("epochs", 100, 1, 10_000, tune=False),
    Setting("learning_rate", 0.001, choices=(0.01, 0.001, 0.0001)),
    Setting("batch_size", 32, choices=(16, 32, 64)),
    Setting("optimizer", "adam", choices=("adam", "rmsprop", "sgd")),
    Setting("dropout", 0.2, 0.1, 0.5),
    *PREPARATION,
)
_OF_BLOCK = {
    "conv": (
        Setting("filters", 64, choices=(32, 64, 128)),
        Setting("kernel", 3, choices=(3, 5)),
        Setting("conv_activation", "relu", choices=("relu", "tanh")),
    ),
    "lstm": (Setting("units", 64, choices=(32, 64, 128)),),
    "attention": (Setting("attention_activation", "tanh", choices=("relu", "sigmoid", "tanh")),),
}


class PaperNetwork(Model):
    blocks: ClassVar[tuple[str, ...]]
    kinds = ("cycles",)
    gpu_from_rows = 0
    preparation: np.ndarray
    yield_scale: np.ndarray
    net: "PhaseNet"

    def __init_subclass__(cls) -> None:
        cls.settings = (*_COMMON, *(setting for block in cls.blocks for setting in _OF_BLOCK[block]))

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.fit_many([(self, samples, yield_kg_ha, training)])

    @classmethod
    def fit_many(cls, fits: Sequence[tuple[Any, Samples, np.ndarray, Training]]) -> None:
        from .training_loop import train

        first, samples, yield_kg_ha, training = fits[0]
        if not samples.channels:
            raise ValueError("it needs weather for the days on which past crops grew")
        preparation = learn_preparation(flattened(samples), first.chosen)
        mean, spread = yield_scale = np.array([yield_kg_ha.mean(), yield_kg_ha.std() or 1.0])
        for model, *_rows, own in fits:
            model._build(preparation, yield_scale, own.seed)

        def scaled(rows: Samples, yields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return prepared(flattened(rows), preparation), (yields - mean) / spread

        validation = training.validation and scaled(*training.validation)
        train(
            [fit[0].net for fit in fits],
            scaled(samples, yield_kg_ha),
            validation,
            first.chosen,
            [fit[3] for fit in fits],
            spread,
        )

    def predict(self, samples: Samples) -> np.ndarray:
        return self._run(self.net, samples) * self.yield_scale[1] + self.yield_scale[0]

    def attention(self, samples: Samples) -> np.ndarray | None:
        """Each step's weight, shared out over the inputs in its receptive field by how many windows see each."""
        net = self.net
        if (attend := net.attend) is None:
            return None
        weights = self._run(lambda inputs: attend(net.steps(inputs))[..., 0], samples)
        field, stride = (
            (np.convolve(np.ones(net.conv.kernel_size), np.ones(net.pool)), net.pool) if net.conv else (np.ones(1), 1)
        )
        reach = np.zeros((weights.shape[1], self.preparation.shape[1]))
        for step, row in enumerate(reach):
            row[step * stride : step * stride + len(field)] = field / field.sum()
        return (weights @ reach).reshape(len(samples), len(samples.channels), -1).transpose(0, 2, 1)

    def save(self) -> dict[str, np.ndarray]:
        weights = {f"net.{name}": values.numpy() for name, values in self.net.state_dict().items()}
        return {"preparation": self.preparation, "yield_scale": self.yield_scale, **weights}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        import torch

        self._build(state["preparation"], state["yield_scale"], 0)
        self.net.load_state_dict({name: torch.tensor(state[f"net.{name}"]) for name in self.net.state_dict()})

    def _build(self, preparation: np.ndarray, yield_scale: np.ndarray, seed: int) -> None:
        from .._shared.networks import seeded
        from .phase_net import PhaseNet

        self.preparation, self.yield_scale = preparation, yield_scale
        with seeded(seed):
            self.net = PhaseNet(preparation.shape[1], self.blocks, self.chosen).eval()

    def _run(self, function: Callable[..., Any], samples: Samples) -> np.ndarray:
        import torch

        with torch.no_grad():
            batches = torch.from_numpy(prepared(flattened(samples), self.preparation)).split(2048)
            return torch.cat([function(batch) for batch in batches]).double().numpy()


class CnnLstmAm(PaperNetwork):
    """The paper's proposed network: convolution, LSTM and attention over weather by phase."""

    name, blocks = "cnn-lstm-am", ("conv", "lstm", "attention")


class CnnLstm(PaperNetwork):
    """The paper's network without attention."""

    name, blocks = "cnn-lstm", ("conv", "lstm")


class LstmAm(PaperNetwork):
    """The paper's network without convolution."""

    name, blocks = "lstm-am", ("lstm", "attention")


class Lstm(PaperNetwork):
    """An LSTM alone."""

    name, blocks = "lstm", ("lstm",)


class Cnn(PaperNetwork):
    """A convolution alone."""

    name, blocks = "cnn", ("conv",)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    for network in (CnnLstmAm, CnnLstm, LstmAm, Lstm, Cnn):
        register(network)
