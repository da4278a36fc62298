"""The checks of each exercise (exNN_name.py), and what they are written with."""

from docubot.classroom.checks import cases
from docubot.classroom.checks.model import (
    AvariaImprevista,
    LenientModel,
    Model,
    blocks,
    require_paired,
    set_projects,
    text_of,
)
from docubot.classroom.checks.plain import plain
from docubot.classroom.checks.student import Student
from docubot.classroom.checks.tools import accepts, require_routing, tool_definition
from docubot.classroom.checks.verdict import check, fail, pending, quote, require, shown, state_of

__all__ = [
    "AvariaImprevista",
    "LenientModel",
    "Model",
    "Student",
    "accepts",
    "blocks",
    "cases",
    "check",
    "fail",
    "pending",
    "plain",
    "quote",
    "require",
    "require_paired",
    "require_routing",
    "set_projects",
    "shown",
    "state_of",
    "text_of",
    "tool_definition",
]
