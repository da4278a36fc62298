"""A check's only way into the student's work: whatever goes wrong there becomes a message."""

import inspect
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

import anthropic

from docubot.classroom.checks.verdict import fail, pending, quote, require, shown
from docubot.classroom.stubs import is_stub
from docubot.classroom.watchdog import Stopped, Watchdog

WHAT_TO_LOOK_AT: dict[type[BaseException], str] = {
    NameError: "Has executat, en ordre, totes les cel·les que defineixen o importen aquest nom?",
    RecursionError: "Hi ha una funció que es crida a si mateixa sense parar.",
    anthropic.BadRequestError: "L'API ha rebutjat la petició: el missatge diu quina part.",
}


class Student:
    """The `student` fixture."""

    def __init__(self, namespace: dict[str, Any], watchdog: Watchdog) -> None:
        self.namespace = namespace
        self._watchdog = watchdog

    def value(self, name: str) -> Any:
        """What the student has put in `name`. The check is pending if they have not."""
        if name not in self.namespace:
            pending(f"No trobo `{name}`. Executa la cel·la que el defineix i mira si dona error.")
        if is_stub(self.namespace[name]):
            pending(f"Encara has d'escriure `{name}`.")
        return self.namespace[name]

    def function(self, name: str) -> Callable[..., Any]:
        """The student's function, to hand to other code inside `attempt`."""
        function: Callable[..., Any] = self.value(name)
        require(callable(function), f"`{name}` ha de ser una funció, i és {shown(function)}.")
        return function

    def text(self, name: str) -> str:
        """A free-text answer. It earns its points by being there: the instructor reads it."""
        text = self.value(name)
        require(isinstance(text, str), f"`{name}` ha de ser un text, entre cometes.")
        if not text.strip(" .…\n\t"):
            pending(f"Encara has d'escriure `{name}`.")
        return str(text)

    def call(self, name: str, /, *args: Any, **options: Any) -> Any:
        """What the student's function returns. If it raises, the check fails."""
        return self.attempt(*self._prepare(name, args, options))

    def outcome(self, name: str, /, *args: Any, **options: Any) -> tuple[Any, Exception | None]:
        """`(result, None)` or `(None, exception)`: for calls that may, or must, raise."""
        return self._outcome(*self._prepare(name, args, options))

    def attempt(self, tried: str, function: Callable[[], Any], advice: str = "") -> Any:
        """Like `call`, for anything that runs student code. `tried` follows «He provat»."""
        result, error = self._outcome(tried, function)
        if error is not None:
            self.blame(tried, error, advice)
        return result

    def blame(self, tried: str, error: Exception, advice: str = "") -> NoReturn:
        """Fails the check with an exception of the student's, and the line that raised it."""
        if isinstance(error, NotImplementedError):
            pending(f"He provat {tried} i encara hi ha un `NotImplementedError`.")
        text = error.api_message if isinstance(error, anthropic.APIStatusError) else error
        raised = f"{type(error).__name__}: {quote(text)}".removesuffix(": ")
        usual = [hint for kind, hint in WHAT_TO_LOOK_AT.items() if isinstance(error, kind)]
        lines = [f"He provat {tried} i ha llançat `{raised}`.", *self._where(error)]
        fail("\n".join(lines + (usual or [advice])))

    def _prepare(
        self, name: str, args: tuple[Any, ...], options: dict[str, Any]
    ) -> tuple[str, Callable[[], Any]]:
        function = self.function(name)
        written = [*map(_argument, args), *(f"{k}={_argument(v)}" for k, v in options.items())]
        tried = f"`{name}({', '.join(written)})`"
        try:
            inspect.signature(function).bind(*args, **options)
        except TypeError:
            fail(f"He provat {tried}, però la funció no té els paràmetres que diu l'enunciat.")
        return tried, lambda: function(*args, **options)

    def _outcome(self, tried: str, function: Callable[[], Any]) -> tuple[Any, Exception | None]:
        try:
            return self._watchdog.run(function), None
        except Exception as error:
            return None, error
        except Stopped as reason:
            fail(f"He provat {tried} i el teu codi {reason}.")
        except SystemExit:
            fail(
                f"He provat {tried} i el teu codi intenta tancar el programa amb `exit()`. "
                "Una funció acaba amb `return` o llançant una excepció."
            )

    def _where(self, error: Exception) -> list[str]:
        steps = traceback.walk_tb(error.__traceback__)
        own = [step for step in steps if step[0].f_globals is self.namespace]
        source = traceback.StackSummary.extract(iter(own[-1:]))
        return [f"Mira aquesta línia: `{quote(step.line)}`" for step in source if step.line]


def _argument(value: object) -> str:
    if isinstance(value, anthropic.Anthropic):
        return "client"
    return getattr(value, "__name__", None) or shown(value).strip("`")
