"""Whisper's layers in the forms that exported graphs need."""

from dataclasses import dataclass

from .graph import Tensor
from .layers import TOKEN_EMBEDDING, Layers

# A least-squares fit, within 1e-4 of GELU.
GELU_SQUEEZE, GELU_LINEAR, GELU_CUBIC = 0.100269, 15.9053, 78.98
LEAST_SIZE = 1e-3  # keeps a row of zeros finite


@dataclass(frozen=True)
class ExportLayers(Layers):
    def output_logits(self, x: Tensor) -> None:
        """Exact, and of every token: another program keeps no shortlist."""
        self.graph.output("logits", x.linear(self.matrix(TOKEN_EMBEDDING), None))


@dataclass(frozen=True)
class IntegerLayers(ExportLayers):
    """They survive 16-bit activations. They still write floats, which a quantiser then rounds."""

    def linear(self, name: str, x: Tensor, has_bias: bool = True) -> Tensor:
        """The bias apart: with it, LiteRT takes its reference kernel, and twice the time."""
        product = x.linear(self.matrix(f"{name}.weight"), None)
        return product + self.floats(f"{name}.bias") if has_bias else product

    def unit_variance(self, centred: Tensor) -> Tensor:
        """In two steps, since a sink's squares would leave no bits for those of other rows.

        The first divides each row by its rough size, and the second cancels any error in that.
        """
        root = (centred.map("RELU").mean() + LEAST_SIZE).map("RSQRT")
        return super().unit_variance(centred * (root * root))

    def output_states(self, name: str, states: Tensor) -> None:
        """A copy: where an output is also concatenated, the quantiser spoils the signature."""
        self.graph.output(name, states * 1.0)

    def gelu(self, x: Tensor) -> Tensor:
        """Ethos-U has no GELU. The tanh keeps the cube of an outlier in range."""
        squeezed = (x * GELU_SQUEEZE).map("TANH")
        gate = squeezed * (squeezed * squeezed * GELU_CUBIC + GELU_LINEAR)
        return x * gate.map("LOGISTIC")
