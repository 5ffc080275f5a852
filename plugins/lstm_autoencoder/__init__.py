"""The regional paper's model: an LSTM autoencoder over previous years, whose latent vector feeds a regressor."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

if TYPE_CHECKING:
    from .network import AutoencoderNet, Inputs

# The paper gives neither the window in years nor the latent size, so validation chooses among these.
_SIZES = ((3, 16), (6, 32))
_MAX_VALIDATION_ROWS = 4000


class LstmAutoencoder(Model):
    """An LSTM autoencoder of previous years, joined with this year's features to give the departure from trend."""

    name = "lstm-autoencoder"
    kinds = ("regions",)
    settings = (Setting("epochs", 20, 1, 500, tune=False), Setting("dropout", 0.3, 0.0, 0.6))
    gpu_from_rows = 200_000

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        from .network import train

        steps, features = samples.sequence[samples.mask], _features(samples)
        self.scales = {
            "steps": np.array([steps.mean(axis=0), steps.std(axis=0) + 1e-6]),
            "features": np.array([features.mean(axis=0), features.std(axis=0) + 1e-6]),
            "departure": np.array(_departures(samples, yield_kg_ha).std() + 1e-6),
        }
        rows, epochs = self._inputs(samples, yield_kg_ha, training.device), self.chosen["epochs"]
        stages = len(_SIZES) + 1
        self.size, best_epochs = _SIZES[0], epochs
        if folds := samples.forward_folds():
            earlier, later = folds[-1]
            later = np.random.default_rng(training.seed).permutation(later)[:_MAX_VALIDATION_ROWS]
            curves = {}
            for stage, size in enumerate(_SIZES):
                report = partial(_report, training, stage, stages, epochs)
                curves[size] = train(
                    partial(self._net, size), rows.take(earlier), rows.take(later), epochs, training.seed, report
                )[1]
            trials = [
                (errors["regressor_mse_validation"], size, epoch + 1)
                for size in _SIZES
                for epoch, errors in enumerate(curves[size])
            ]
            _error, self.size, best_epochs = min(trials)
            for epoch, errors in enumerate(curves[self.size]):
                training.job.on_losses(epoch + 1, errors)
        report = partial(_report, training, stages - 1, stages, best_epochs)
        self.net = train(partial(self._net, self.size), rows, None, best_epochs, training.seed, report)[0]

    def predict(self, samples: Samples) -> np.ndarray:
        import torch

        inputs = self._inputs(samples, np.zeros(len(samples)), "cpu")
        with torch.no_grad():
            departures = self.net(inputs.sequence, inputs.features)[1].numpy() * self.scales["departure"]
        return samples.table["level_kg_ha"].to_numpy() * (1 + departures).clip(0.05, 3)

    def save(self) -> dict[str, np.ndarray]:
        weights = {f"net.{name}": values.numpy() for name, values in self.net.state_dict().items()}
        return {**self.scales, "size": np.array(self.size), **weights}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        import torch

        self.scales = {name: state[name] for name in ("steps", "features", "departure")}
        self.size = tuple(state["size"].tolist())
        self.net = self._net(self.size).eval()
        self.net.load_state_dict({name: torch.tensor(state[f"net.{name}"]) for name in self.net.state_dict()})

    def _net(self, size: tuple[int, int]) -> "AutoencoderNet":
        from .network import AutoencoderNet

        return AutoencoderNet(
            self.scales["steps"].shape[1], self.scales["features"].shape[1], *size, self.chosen["dropout"]
        )

    def _inputs(self, samples: Samples, yield_kg_ha: np.ndarray, device: str) -> "Inputs":
        import torch

        from .network import Inputs

        def standard(values: np.ndarray, name: str) -> np.ndarray:
            return ((values - self.scales[name][0]) / self.scales[name][1]).clip(-6, 6)

        level = samples.table["level_kg_ha"]
        parts = (
            standard(samples.sequence, "steps") * samples.mask[..., None],
            samples.mask,
            standard(_features(samples), "features"),
            _departures(samples, yield_kg_ha) / self.scales["departure"],
            # An error counts in kilograms, within its own crop.
            (level / level.groupby([samples.keys["crop"], samples.keys["end"]]).transform("mean")).to_numpy(),
        )
        return Inputs(*(torch.tensor(part, dtype=torch.float32, device=device) for part in parts))


def _features(samples: Samples) -> np.ndarray:
    names = samples.table.columns
    return samples.table.loc[:, ~names.str.endswith("_kg_ha") & ~names.str.startswith(("excess_", "spell_"))].to_numpy(
        np.float32
    )


def _departures(samples: Samples, yield_kg_ha: np.ndarray) -> np.ndarray:
    return (yield_kg_ha / samples.table["level_kg_ha"].to_numpy() - 1).clip(-1, 1.5)


def _report(training: Training, stage: int, stages: int, epochs: int, epoch: int) -> None:
    training.report(stage * epochs + epoch, stages * epochs)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    register(LstmAutoencoder)
