"""The checks of each exercise (exNN_name.py), and what they are written with."""

from docubot.classroom.checks.model import LenientModel, Model, blocks, set_projects
from docubot.classroom.checks.student import Student
from docubot.classroom.checks.tools import accepts, require_routing, tool_definition
from docubot.classroom.checks.verdict import check, fail, pending, quote, require, shown

__all__ = [
    "LenientModel",
    "Model",
    "Student",
    "accepts",
    "blocks",
    "check",
    "fail",
    "pending",
    "quote",
    "require",
    "require_routing",
    "set_projects",
    "shown",
    "tool_definition",
]
