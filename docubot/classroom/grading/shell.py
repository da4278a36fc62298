"""An IPython shell that runs cells as a Jupyter kernel does, with nobody there to watch."""

# mypy: disable-error-code="no-untyped-call"

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from IPython.core.autocall import ZMQExitAutocall
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from docubot.classroom import feedback
from docubot.classroom.catalog import find
from docubot.classroom.grading.journal import Step, Writer
from docubot.classroom.grading.limits import Limits, hoarded_by_this_process
from docubot.classroom.isolation import ignore, unattended

MAX_PROMPTS = 100  # by one statement: past this, a loop is swallowing the refusals
LONGEST_SLEEP = 0.02
MAY_AWAIT = re.compile(r"await|async")
NO_KEY_OR_NETWORK = re.compile(r"api_key|Connect(ion)?Error", re.IGNORECASE)


class Shell(InteractiveShell):
    keepkernel_on_exit = None

    @classmethod
    def create(cls) -> "Shell":
        shell: Shell = cls.instance(config=Config({"HistoryManager": {"enabled": False}}))
        shell.user_ns["exit"] = shell.user_ns["quit"] = ZMQExitAutocall(shell)
        # Drawing tables and charts is most of a notebook's time, and no check looks at them.
        shell.display_formatter.format = lambda *args, **options: ({}, {})  # type: ignore[method-assign,union-attr]
        feedback.protect_answers(shell)
        feedback.comprovar = find  # type: ignore[assignment]  # the checks run once, at the end
        return shell

    def warm_up(self) -> None:
        """Loads what IPython leaves for its first cell, and keeps no trace in the history."""
        self.run_cell('from IPython.display import display\ndisplay("""A long\ntext""")')
        self.run_cell("del display; 1 / 0")

    def attach(self, journal: Writer, stopped: Sequence[Step], limits: Limits) -> None:
        """The `stopped` steps will fail without running."""
        self._journal, self._stopped, self._limits = journal, stopped, limits
        self._scratch = Path.cwd()
        self._cell = self._statement = self._printed = self._prompts = 0
        os.system = self.system  # type: ignore[assignment]

    async def run_cells(self, cells: Sequence[str]) -> None:
        """A coroutine, because a kernel's cells run inside an event loop."""
        with unattended(self.user_ns, self._refuse_input, self._count_output, LONGEST_SLEEP):
            for self._cell, source in enumerate(cells, start=1):
                self._statement = -1
                if source.strip() and self._begin_statement():
                    await self._run(source)
                    await asyncio.sleep(0)

    async def _run(self, source: str) -> None:
        if python := self._if_it_awaits(source):
            outcome = await self.run_cell_async(source, True, transformed_cell=python)
        else:
            outcome = self.run_cell(source, store_history=True)
        error = outcome.error_before_exec or outcome.error_in_exec
        if isinstance(error, MemoryError):
            self._journal.note("memory")
        elif error is not None and not isinstance(error, StdinNotImplementedError):
            text = _describe(error)
            missing = isinstance(error, OSError | ImportError) or NO_KEY_OR_NETWORK.search(text)
            self._journal.note("environment" if missing else "error", text)

    def _if_it_awaits(self, source: str) -> str | None:
        """The cell as Python, if it has a top-level await."""
        with suppress(Exception):  # run_cell meets it again, and reports it
            if MAY_AWAIT.search(source):
                python: str = self.transform_cell(source)
                if self.should_run_async(source, transformed_cell=python):
                    return python
        return None

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell to find out, and most can be spared that."""
        return bool(MAY_AWAIT.search(raw_cell)) and super().should_run_async(raw_cell, **options)

    async def run_code(self, code_obj: CodeType, *args: Any, **options: Any) -> bool:
        """IPython calls this for each top-level statement; True ends the cell."""
        return not self._begin_statement() or await super().run_code(code_obj, *args, **options)

    def begin(self, step: Step) -> bool:
        """Answers for what the last step left, announces this one and says whether it may run."""
        if limit := hoarded_by_this_process(self._scratch, self._limits):
            self._journal.abandon(limit)
        self._journal.step(step)
        return step not in self._stopped

    def _begin_statement(self) -> bool:
        self._statement += 1
        self._printed = self._prompts = 0
        return self.begin((self._cell, self._statement))

    def _count_output(self, characters: int) -> None:
        self._printed += characters
        if self._printed > self._limits.output:
            self._journal.abandon("output")

    def _refuse_input(self, *args: object, **options: object) -> NoReturn:
        self._prompts += 1
        if self._prompts > MAX_PROMPTS:
            self._journal.abandon("input")
        self._journal.note("input")
        raise StdinNotImplementedError

    def ask_exit(self) -> None:
        """As in a kernel, the cell goes on. Unlike there, so do the cells after it."""
        self._journal.note("exit")

    def system(self, cmd: str) -> None:
        """`!command` and `%pip` do nothing, and the rest of their cell runs."""
        self.user_ns["_exit_code"] = 0
        self._journal.note("command", cmd.rpartition(" -m ")[2])

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.system(cmd)
        return SList()

    # Formatting one traceback takes longer than a whole exercise.
    showtraceback = showsyntaxerror = showindentationerror = ignore
    _format_exception_for_storage = ignore
    enable_gui = init_virtualenv = ignore


def _describe(error: BaseException) -> str:
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = ""
    # Reports must not change from run to run, nor show the instructor's folders.
    text = str(text).replace(os.environ["HOME"], ".")
    return f"{type(error).__name__}: {text}".removesuffix(": ")
