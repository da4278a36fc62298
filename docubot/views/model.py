"""`docubot model`: choose who answers, try it, and keep the choice in `.env`."""

import math
import os
import re
import sys
from getpass import getpass
from pathlib import Path

import anthropic
import httpx2
from dotenv import find_dotenv, set_key

from docubot.client import crear_client, qui_respon
from docubot.client.configuracio import MODEL_DEL_CURS, backend_de, llegir_env, opcio
from docubot.client.peticio import explicar_error
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.preus import DATA_PREUS, cost
from docubot.views import probes
from docubot.views.ask import printable, reply, say, says_yes

KEY = "ANTHROPIC_API_KEY"
LOCAL = _("A Ollama, baixa'n un amb «ollama pull qwen3.5:4b» (3,4 GB).")
UNUSABLE = anthropic.APIConnectionError, anthropic.AuthenticationError
SIGNS = {True: "✓", False: "✗", None: "?"}


def run(backend: str | None, name: str | None) -> int:
    if backend is None:
        say(
            _("Respon {crear_client}.").format(crear_client=qui_respon(crear_client())),
            _("Pots triar simulador, claude o un URL."),
        )
        return 0
    backend, path, inherited = backend_de(backend), env_file(), dict(os.environ)
    settings = {KEY: key} if backend == "claude" and (key := ask_for_key()) else {}
    os.environ.update(settings, DOCUBOT_BACKEND=backend)  # try it first: a typo must save nothing
    try:
        name = try_out(backend, name)
    except ErrorDocuBot as error:  # it may quote the server
        raise ErrorDocuBot(
            _("{error}\nNo he canviat res.").format(error=printable(str(error)))
        ) from error
    settings |= {"DOCUBOT_MODEL": name or "", "DOCUBOT_BACKEND": backend}
    save(path, settings)
    say(
        _(
            "Desat a {path}. Reinicia el nucli dels quaderns oberts (Kernel → Restart Kernel)."
        ).format(path=path)
    )
    for setting, value in settings.items():
        if inherited.get(setting, "") not in ("", value):
            say(
                _(
                    "Compte: la variable d'entorn {setting} passa davant del fitxer. Treu-la."
                ).format(setting=setting)
            )
    return 0


def try_out(backend: str, name: str | None) -> str | None:
    """The name of the model, once it is known to answer."""
    client = crear_client().with_options(max_retries=0)
    if backend == "simulador":
        probes.Probes(client, name or MODEL_DEL_CURS).send(_("hola"))
        say(_("Respondrà {client}.").format(client=qui_respon(client)))
        return name
    offered = list_models(client, needed=(unnamed := backend != "claude" and not name))
    if unnamed:
        if len(offered) != 1:
            raise ErrorDocuBot(
                _("Afegeix a l'ordre el nom d'un model. ") + ("" if offered else LOCAL)
            )
        [name] = offered
    model = name or MODEL_DEL_CURS
    if backend != "claude" or agrees_to_pay(model):
        say(
            _("Provo {model}, un cop cada cosa. Un model local pot trigar uns minuts.").format(
                model=model
            )
        )
        for what, works, fault in probes.Probes(client, model):
            say(f"  {SIGNS[works]} {what}" + ("" if works else f": {fault}"))
    return name


def list_models(client: anthropic.Anthropic, *, needed: bool) -> list[str]:
    """A free request, which also tries the key. Not every server has a list."""
    try:
        page = client.get("/v1/models?limit=100", cast_to=httpx2.Response).json()
        names = [str(model["id"]) for model in page["data"] or []]
    except (anthropic.APIError, ValueError, LookupError, TypeError) as error:
        if isinstance(error, anthropic.APIError) and (needed or isinstance(error, UNUSABLE)):
            raise ErrorDocuBot(explicar_error(error)) from error
        return []
    say(_("Models del servidor: {names}.").format(names=", ".join(names) or _("cap")))
    return names


def ask_for_key() -> str:
    """Empty if the user keeps the one that is already set."""
    prompt = _("Clau de l'API (no es veurà") + (
        _("; Retorn manté l'actual): ") if opcio(KEY) else "): "
    )
    key = (getpass if sys.stdin.isatty() else reply)(prompt).strip()
    if not re.fullmatch(r"[\w-]+", key or opcio(KEY), re.ASCII):
        raise ErrorDocuBot(_("Cal una clau de console.anthropic.com, sense espais ni cometes."))
    return key


def agrees_to_pay(model: str) -> bool:
    dollars = cost(model, probes.MAX_INPUT, probes.REQUESTS * probes.MAX_TOKENS)
    price = (
        _("com a molt {dollars:.3f} dòlars (preus del {data_preus})")
        .format(dollars=dollars, data_preus=DATA_PREUS)
        .replace(".", ",")
    )
    price = _("no en sé el preu") if math.isnan(dollars) else price
    say(_("Amb Claude ({model}), cada petició de les lliçons és de pagament.").format(model=model))
    say(
        _("Provar-lo són {requests} peticions: {price}.").format(
            requests=probes.REQUESTS, price=price
        )
    )
    return says_yes(_("Les faig? [s/N] "))


def env_file() -> Path:
    """The file that is read now, unless it lies in a folder above and is someone else's."""
    ours = any(setting.startswith(("DOCUBOT_", KEY)) for setting in llegir_env())
    return Path(find_dotenv(usecwd=True)) if ours else Path.cwd() / ".env"


def save(path: Path, settings: dict[str, str]) -> None:
    try:
        path.touch()
        path.chmod(0o600)
        for setting, value in settings.items():
            set_key(path, setting, value, follow_symlinks=True)
    except OSError as error:
        raise ErrorDocuBot(
            _("No puc escriure a {path}: {strerror}.").format(path=path, strerror=error.strerror)
        ) from error
