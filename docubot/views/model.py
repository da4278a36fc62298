"""`docubot model`: choose who answers, try it, and keep the choice in `.env`."""

import math
import os
import re
import sys
from getpass import getpass
from pathlib import Path

import anthropic
import httpx2
from dotenv import set_key

from docubot.client import crear_client, qui_respon
from docubot.client.configuracio import MODEL_DEL_CURS, backend_de, llegir_env, opcio
from docubot.client.peticio import explicar_error
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.ordres import carpeta_de_start
from docubot.preus import DATA_PREUS, cost
from docubot.views import probes
from docubot.views.ask import printable, reply, say, says_yes
from docubot.views.markup import number

KEY = "ANTHROPIC_API_KEY"
COPY_MARK = ".originals.json"  # `docubot init` leaves it at the top of its folder
LOCAL = _("A Ollama, baixa'n un amb «ollama pull qwen3.5:4b» (3,4 GB).")
UNUSABLE = anthropic.APIConnectionError, anthropic.AuthenticationError
SIGNS = {True: "✓", False: "✗", None: "?"}


def run(backend: str | None, name: str | None) -> int:
    if backend is None:
        say(_("Respon {who}.").format(who=qui_respon(crear_client())))
        say(_("Pots triar simulador, claude o un URL."))
        return 0
    backend = backend_de(backend)
    files = env_files()
    inherited = dict(os.environ)
    settings = {"DOCUBOT_BACKEND": backend}
    if backend == "claude" and (key := ask_for_key()):
        settings[KEY] = key
    os.environ.update(settings)  # try it first: a typo must save nothing
    try:
        settings["DOCUBOT_MODEL"] = try_out(backend, name) or ""
    except ErrorDocuBot as error:
        cause = printable(str(error))  # it may quote the server
        raise ErrorDocuBot(cause + "\n" + _("No he canviat res.")) from error
    for path in files:
        save(path, settings)
        say(_("Desat a {path}.").format(path=path))
    say(_("Reinicia el nucli dels quaderns oberts (Kernel → Restart Kernel)."))
    for setting, value in settings.items():
        if inherited.get(setting, "") not in ("", value):
            warning = _("Compte: la variable d'entorn {setting} passa davant del fitxer. Treu-la.")
            say(warning.format(setting=setting))
    return 0


def try_out(backend: str, name: str | None) -> str | None:
    """The name of the model, once it is known to answer."""
    client = crear_client().with_options(max_retries=0)
    if backend == "simulador":
        probes.Probes(client, name or MODEL_DEL_CURS).send(_("hola"))
        say(_("Respondrà {who}.").format(who=qui_respon(client)))
        return name
    unnamed = backend != "claude" and not name
    offered = list_models(client, needed=unnamed)
    if unnamed:
        if len(offered) != 1:
            advice = _("Afegeix a l'ordre el nom d'un model.")
            raise ErrorDocuBot(advice if offered else f"{advice} {LOCAL}")
        [name] = offered
    model = name or MODEL_DEL_CURS
    if backend != "claude" or agrees_to_pay(model):
        notice = _("Provo {model}, un cop cada cosa. Un model local pot trigar uns minuts.")
        say(notice.format(model=model))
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
    if opcio(KEY):
        prompt = _("Clau de l'API (no es veurà; Retorn manté l'actual): ")
    else:
        prompt = _("Clau de l'API (no es veurà): ")
    key = (getpass if sys.stdin.isatty() else reply)(prompt).strip()
    if not re.fullmatch(r"[\w-]+", key or opcio(KEY), re.ASCII):
        raise ErrorDocuBot(_("Cal una clau de console.anthropic.com, sense espais ni cometes."))
    return key


def agrees_to_pay(model: str) -> bool:
    dollars = cost(model, probes.MAX_INPUT, probes.REQUESTS * probes.MAX_TOKENS)
    if math.isnan(dollars):
        price = _("no en sé el preu")
    else:
        price = _("com a molt {dollars} dòlars (preus del {date})")
        price = price.format(dollars=number(dollars, decimals=3), date=DATA_PREUS)
    say(_("Amb Claude ({model}), cada petició de les lliçons és de pagament.").format(model=model))
    say(
        _("Provar-lo són {requests} peticions: {price}.").format(
            requests=probes.REQUESTS, price=price
        )
    )
    return says_yes(_("Les faig? [s/N] "))


def env_files() -> list[Path]:
    """The course's one `.env`, and any inside it that would hide the choice from the notebooks."""
    here = Path.cwd()
    if home := carpeta_de_start():
        work = home / "el_meu_curs"
    else:
        copies = (folder for folder in (here, *here.parents) if (folder / COPY_MARK).is_file())
        home = work = next(copies, here)
    inner = [work, work / "notebooks", work / "exercises", here, *here.parents]
    hiding = [folder / ".env" for folder in inner if home in folder.parents]
    return [env_file_of(home), *sorted(set(filter(Path.is_file, hiding)))]


def env_file_of(folder: Path) -> Path:
    """The file that is read there, unless it lies in a folder above and is someone else's."""
    files = (parent / ".env" for parent in (folder, *folder.parents))
    nearest = next(filter(Path.is_file, files), None)
    if nearest and any(setting.startswith(("DOCUBOT_", KEY)) for setting in llegir_env(nearest)):
        return nearest
    return folder / ".env"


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
