"""The second paper's model: an LSTM autoencoder over previous years, whose latent vector feeds a regressor.

Unlike the paper's, it predicts the yield's departure from the level, and its features hold whatever is known of this
year's weather. The paper gives no sizes or settings, so the constants in this package are judgements.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

from .._shared.level import departure_from_level, yield_from_departure

if TYPE_CHECKING:
    from .network import AutoencoderNet, Tensors


class _Size(NamedTuple):
    window_years: int
    latent_units: int


# Validation chooses between these. Without folds, the first is taken.
_SIZES = (_Size(window_years=3, latent_units=16), _Size(window_years=6, latent_units=32))
# The stages of the progress bar: a trial of each size, and then the fit that is kept.
_STAGES = len(_SIZES) + 1
# Bounds the time of the validation that follows every epoch.
_MAX_VALIDATION_ROWS = 4000
# In standard deviations, so that one wild value cannot saturate the network.
_INPUT_LIMIT = 6
# Keeps a constant input from dividing by zero.
_TINY = 1e-6


class LstmAutoencoder(Model):
    """An LSTM autoencoder of previous years, joined with this year's features to give the departure from trend."""

    name = "lstm-autoencoder"
    kinds = ("regions",)
    settings = (Setting("epochs", 20, low=1, high=500, tune=False), Setting("dropout", 0.3, low=0.0, high=0.6))
    # Its batches are too small to fill a GPU, so only a very large panel is sent to one. Not measured.
    gpu_from_rows = 200_000

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        from .training_loop import train

        self.scales = _learn_scales(samples, yield_kg_ha)
        tensors = self._tensors(samples, yield_kg_ha, training.device)
        self.size, epochs = self._choose_size_and_epochs(samples, tensors, training)
        report = partial(_report, training, stage=_STAGES - 1, epochs=epochs)
        self.net, _curve = train(partial(self._new_net, self.size), tensors, epochs, training.seed, report)

    def predict(self, samples: Samples) -> np.ndarray:
        import torch

        unknown_kg_ha = np.zeros(len(samples))
        tensors = self._tensors(samples, unknown_kg_ha, "cpu")
        with torch.no_grad():
            _rebuilt, scaled_departures = self.net(tensors.sequence, tensors.features)
        return yield_from_departure(scaled_departures.numpy() * self.scales["departure"], _level_kg_ha(samples))

    def save(self) -> dict[str, np.ndarray]:
        from .._shared.networks import saved_weights

        return {**self.scales, "size": np.array(self.size), **saved_weights(self.net)}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        from .._shared.networks import load_weights

        self.scales = {name: state[name] for name in ("steps", "features", "departure")}
        self.size = _Size(*state["size"].tolist())
        self.net = self._new_net(self.size).eval()
        load_weights(self.net, state)

    def _choose_size_and_epochs(self, samples: Samples, tensors: "Tensors", training: Training) -> tuple[_Size, int]:
        """Those with the regressor's least error on the last forward fold. The curves of that size are drawn."""
        from .training_loop import train

        most_epochs = self.chosen["epochs"]
        folds = samples.forward_folds()
        if not folds:
            return _SIZES[0], most_epochs
        earlier, later = folds[-1]
        later = np.random.default_rng(training.seed).permutation(later)[:_MAX_VALIDATION_ROWS]
        curves = {}
        for stage, size in enumerate(_SIZES):
            _net, curves[size] = train(
                partial(self._new_net, size),
                tensors.take(earlier),
                most_epochs,
                training.seed,
                report=partial(_report, training, stage=stage, epochs=most_epochs),
                validation=tensors.take(later),
            )
        trials = [
            (errors["regressor_mse_validation"], size, epochs)
            for size, curve in curves.items()
            for epochs, errors in enumerate(curve, start=1)
        ]
        _least_error, best_size, best_epochs = min(trials)
        for epoch, errors in enumerate(curves[best_size], start=1):
            training.job.on_losses(epoch, errors)
        return best_size, best_epochs

    def _new_net(self, size: _Size) -> "AutoencoderNet":
        from .network import AutoencoderNet

        return AutoencoderNet(
            channel_count=self.scales["steps"].shape[1],
            feature_count=self.scales["features"].shape[1],
            window_years=size.window_years,
            latent_units=size.latent_units,
            dropout=self.chosen["dropout"],
        )

    def _tensors(self, samples: Samples, yield_kg_ha: np.ndarray, device: str) -> "Tensors":
        import torch

        from .network import Tensors

        tensor = partial(torch.tensor, dtype=torch.float32, device=device)
        return Tensors(
            sequence=tensor(_standardised(samples.sequence, self.scales["steps"]) * samples.mask[..., None]),
            mask=tensor(samples.mask),
            features=tensor(_standardised(_features(samples), self.scales["features"])),
            targets=tensor(departure_from_level(yield_kg_ha, _level_kg_ha(samples)) / self.scales["departure"]),
            weights=tensor(_row_weights(samples)),
        )


def _learn_scales(samples: Samples, yield_kg_ha: np.ndarray) -> dict[str, np.ndarray]:
    """The means and deviations of the `steps` and the `features`, and the deviation of the `departure`."""
    steps = samples.sequence[samples.mask]
    features = _features(samples)
    return {
        "steps": np.array([steps.mean(axis=0), steps.std(axis=0) + _TINY]),
        "features": np.array([features.mean(axis=0), features.std(axis=0) + _TINY]),
        "departure": np.array(departure_from_level(yield_kg_ha, _level_kg_ha(samples)).std() + _TINY),
    }


def _standardised(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    mean, deviation = scales
    return ((values - mean) / deviation).clip(-_INPUT_LIMIT, _INPUT_LIMIT)


def _features(samples: Samples) -> np.ndarray:
    """Row × feature, without yields in kg/ha, or the excesses and spells that a network can work out for itself."""
    names = samples.table.columns
    used = ~names.str.endswith("_kg_ha") & ~names.str.startswith(("excess_", "spell_"))
    return samples.table.loc[:, used].to_numpy(np.float32)


def _level_kg_ha(samples: Samples) -> np.ndarray:
    return samples.table["level_kg_ha"].to_numpy()


def _row_weights(samples: Samples) -> np.ndarray:
    """Each row's level over the mean of its crop and year, so that an error counts in kilograms within its own crop."""
    level_kg_ha = samples.table["level_kg_ha"]
    mean_kg_ha = level_kg_ha.groupby([samples.keys["crop"], samples.keys["end"]]).transform("mean")
    return (level_kg_ha / mean_kg_ha).to_numpy()


def _report(training: Training, epochs_done: int, *, stage: int, epochs: int) -> None:
    training.report(stage * epochs + epochs_done, _STAGES * epochs)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `lstm-autoencoder`."""
    register(LstmAutoencoder)
