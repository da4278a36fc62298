"""A check's only way into the student's work: whatever goes wrong there becomes a message."""

import dis
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from random import Random
from types import FrameType, FunctionType, TracebackType
from typing import Any

import anthropic

from docubot.classroom.checks.plain import plain
from docubot.classroom.checks.verdict import fail, pending, quote, require, shown, state_of
from docubot.classroom.watchdog import Stopped, Watchdog
from docubot.editions import _

WHAT_TO_LOOK_AT: dict[type[BaseException], str] = {
    NameError: _("Has executat, en ordre, totes les cel·les que defineixen o importen aquest nom?"),
    RecursionError: _("Hi ha una funció que es crida a si mateixa sense parar."),
    anthropic.BadRequestError: _("L'API ha rebutjat la petició: el missatge diu quina part."),
}
SLIPS = (NameError, UnboundLocalError, AttributeError, TypeError, KeyError, IndexError)
# What `...`, `pass` and a lone docstring compile to, from Python 3.11 to 3.15.
IDLE = {"NOP", "LOAD_CONST", "LOAD_COMMON_CONSTANT", "RETURN_CONST", "RETURN_VALUE"}


class SteadyRandom(Random):
    """Python promises the same numbers in every version only for `random()`.

    A subclass that defines it has `choice`, `shuffle`, `sample` and the rest built on it.
    """

    random = Random.random


def is_stub(value: object) -> bool:
    """True for the gap that an exercise leaves: `...`, or a function whose body does nothing."""
    if not isinstance(value, FunctionType) or len(value.__code__.co_code) > 40:  # dis is slow
        return value is ...
    steps = (step for step in dis.get_instructions(value) if step.opname != "RESUME")
    return all(step.opname in IDLE and step.argval is None for step in steps)


def is_accident(error: Exception) -> bool:
    """A programming error, of a kind that the code which failed does not name."""
    frame, __ = list(traceback.walk_tb(error.__traceback__))[-1]
    named = type(error).__name__ in frame.f_code.co_names
    return isinstance(error, NameError | TypeError | AttributeError) and not named


def _is_staged(trace: TracebackType) -> bool:
    """Raised on purpose by a check, as when it plays a tool that fails."""
    while trace.tb_next:
        trace = trace.tb_next
    raises = trace.tb_frame.f_code.co_code[trace.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    return raises and trace.tb_frame.f_globals.get("__package__") == __package__


class Student:
    """What a check is given. Values and results reach it as plain data."""

    def __init__(
        self, namespace: dict[str, Any], watchdog: Watchdog, seed: str, traced: bool = False
    ) -> None:
        self.namespace = namespace
        self._watchdog = watchdog
        self._seed = seed
        self._traced = traced
        self.used_seed = False  # if not, another seed would only repeat this run
        self.for_the_instructor: dict[str, str] = {}
        self.returned = False  # whether the last call did
        self._name, self._tried = "", ""  # of that call, for `judge`
        self._result: Any = None
        self.hidden: list[str] = []  # if traced: the slips that an `except` has swallowed

    @property
    def seed(self) -> str:
        """Stands for this run of this check: the marking's seed, the exercise and the check."""
        self.used_seed = True
        return self._seed

    @cached_property
    def random(self) -> Random:
        """The only source of a check's cases, so that a seed always gives the same mark."""
        return SteadyRandom(self.seed)

    def defined(self, name: str) -> Any:
        """The very object in `name`. The check is pending if the student has put none there."""
        if name not in self.namespace:
            pending(
                _(
                    "No trobo `{name}`. Executa la cel·la que el defineix i mira si dona error. Si "
                    "s'ha convertit en text (Markdown), tria-la i prem Esc i després Y."
                ).format(name=name)
            )
        if is_stub(self.namespace[name]):
            pending(_("Encara has d'escriure `{name}`.").format(name=name))
        return self.namespace[name]

    def value(self, name: str) -> Any:
        return plain(self.defined(name))

    def function(self, name: str) -> Callable[..., Any]:
        """The student's function, to hand to other code inside `attempt`."""
        function: Callable[..., Any] = self.defined(name)
        if not callable(function):
            message = _("`{name}` ha de ser una funció, i és {function}.")
            fail(message.format(name=name, function=shown(function)))
        return function

    def text(self, name: str) -> str:
        """A free-text answer. It earns its points by being there: the instructor reads it."""
        text = self.value(name)
        require(
            isinstance(text, str), _("`{name}` ha de ser un text, entre cometes.").format(name=name)
        )
        if not text.strip(" .…\n\t"):
            pending(_("Encara has d'escriure `{name}`.").format(name=name))
        return str(text)

    def show(self, label: str, text: str) -> None:
        """Passes a text that no program can judge to the instructor. `label` is in `FREE_TEXT`."""
        self.for_the_instructor[label] = text

    def call(self, name: str, /, *args: Any, **options: Any) -> Any:
        """What the student's function returns. If it raises, the check fails."""
        return self.attempt(*self._prepare(name, args, options))

    def run(self, name: str, scene: str, /, *args: Any, advice: str = "", **options: Any) -> Any:
        """Like `call`, but messages say `scene` instead of showing the arguments."""
        return self.attempt(*self._prepare(name, args, options, scene), advice)

    def outcome(self, name: str, /, *args: Any, **options: Any) -> tuple[Any, Exception | None]:
        """`(result, None)` or `(None, exception)`: for calls that may, or must, raise."""
        return self._outcome(*self._prepare(name, args, options))

    def attempt(self, tried: str, function: Callable[[], Any], advice: str = "") -> Any:
        """Like `call`, for anything that runs student code. `tried` follows «He provat»."""
        result, error = self._outcome(tried, function)
        if isinstance(error, NotImplementedError):
            pending(
                _("He provat {tried} i encara hi ha un `NotImplementedError`.").format(tried=tried)
            )
        if error is not None:
            fail(
                _("He provat {tried} i ha llançat {error}").format(
                    tried=tried, error=self._explain(error, advice)
                )
            )
        return result

    def judge(self, condition: object, advice: str) -> None:
        """Like `require`, about the last call: the message opens with it and with its result."""
        if not condition:
            fail(
                _("He provat {tried} i ha retornat {result}.\n{advice}").format(
                    tried=self._tried, result=shown(self._result), advice=advice
                )
            )

    def expect_state(self, state: str, advice: str) -> None:
        """The last call must have returned a dict with this `estat`."""
        self.judge(
            state_of(self._result, self._name) == state,
            _("Esperava `{state}`. {advice}").format(state=state, advice=advice),
        )

    def _prepare(
        self, name: str, args: tuple[Any, ...], options: dict[str, Any], scene: str = ""
    ) -> tuple[str, Callable[[], Any]]:
        self._name, function = name, self.function(name)
        tried = f"`{name}` {scene}," if scene else _written(name, args, options)

        def call() -> Any:
            try:
                return function(*args, **options)
            except TypeError:  # only now: reading a signature costs more than most calls
                if _takes(function, args, options):
                    raise
            fail(
                _(
                    "He provat {tried}, però la funció no té els paràmetres que diu l'enunciat."
                ).format(tried=tried)
            )

        return tried, call

    def _outcome(self, tried: str, function: Callable[[], Any]) -> tuple[Any, Exception | None]:
        self.returned, tracer, swallowed = False, sys.gettrace(), len(self.hidden)
        try:
            if self._traced:
                sys.settrace(self._trace)
            self._result = self._watchdog.run(lambda: plain(function()))
            self._tried, self.returned = tried, True
            return self._result, None
        except Exception as error:
            del self.hidden[swallowed:]
            return None, error
        except Stopped as reason:
            fail(_("He provat {tried} i el teu codi {reason}.").format(tried=tried, reason=reason))
        except SystemExit:
            fail(
                _(
                    "He provat {tried} i el teu codi intenta tancar el programa amb `exit()`. Una "
                    "funció acaba amb `return` o llançant una excepció."
                ).format(tried=tried)
            )
        finally:
            if self._traced:
                sys.settrace(tracer)

    def _trace(self, frame: FrameType, event: str, raised: Any) -> Any:
        if event == "exception" and raised[0] in SLIPS and not _is_staged(raised[2]):
            slip = self._explain(raised[1].with_traceback(raised[2]))
            self.hidden.append(
                _("Compte: un `except` ha amagat aquest error del teu codi: {slip}").format(
                    slip=slip
                )
            )
        return self._trace if frame.f_globals is self.namespace else None

    def _explain(self, error: Exception, advice: str = "") -> str:
        text = error.api_message if isinstance(error, anthropic.APIStatusError) else error
        lines = [f"`{type(error).__name__}: {quote(text)}".removesuffix(": ") + "`."]
        own = [
            s for s in traceback.walk_tb(error.__traceback__) if s[0].f_globals is self.namespace
        ]
        source = traceback.StackSummary.extract(iter(own[-1:]))
        lines += [
            _("Mira aquesta línia: `{line}`").format(line=quote(step.line))
            for step in source
            if step.line
        ]
        usual = [hint for kind, hint in WHAT_TO_LOOK_AT.items() if isinstance(error, kind)]
        return "\n".join(lines + (usual or [advice])).strip()


def _takes(function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*args, **options)
    except TypeError:
        return False
    return True


def _written(name: str, args: tuple[Any, ...], options: dict[str, Any]) -> str:
    written = [*map(_argument, args), *(f"{k}={_argument(v)}" for k, v in options.items())]
    return f"`{name}({', '.join(written)})`"


def _argument(value: object) -> str:
    if isinstance(value, anthropic.Anthropic):
        return "client"
    return getattr(value, "__name__", None) or shown(value).strip("`")
