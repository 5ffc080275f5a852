"""The first paper's five networks. They differ only in which of three blocks they have."""

from collections.abc import Callable

from cropyield_desktop.plugin import Model, hookimpl

from .model import PaperNetwork


class CnnLstmAm(PaperNetwork):
    """The paper's proposed network: convolution, LSTM and attention over weather by phase."""

    name = "cnn-lstm-am"
    blocks = ("conv", "lstm", "attention")


class CnnLstm(PaperNetwork):
    """The paper's network without attention."""

    name = "cnn-lstm"
    blocks = ("conv", "lstm")


class LstmAm(PaperNetwork):
    """The paper's network without convolution."""

    name = "lstm-am"
    blocks = ("lstm", "attention")


class Lstm(PaperNetwork):
    """An LSTM alone."""

    name = "lstm"
    blocks = ("lstm",)


class Cnn(PaperNetwork):
    """A convolution alone."""

    name = "cnn"
    blocks = ("conv",)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer the five networks."""
    for network in (CnnLstmAm, CnnLstm, LstmAm, Lstm, Cnn):
        register(network)
