"""The source model as it is: the control for what the shots add."""

from cityshift.adapters import Context, Shots, Transfer
from cityshift.core.probabilities import Probabilities


def prepare(transfer: Transfer) -> Context:
    return {"values": transfer.predicted.values, "prior": transfer.predicted.prior}


def adapt(context: Context, shots: Shots) -> Probabilities:
    return Probabilities(context["values"], context["prior"], shots.classes)
