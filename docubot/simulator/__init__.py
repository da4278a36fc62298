"""An offline Messages endpoint. Like a real model, it sees nothing but the request."""

from docubot.simulator.endpoint import Simulator

__all__ = ["Simulator"]
