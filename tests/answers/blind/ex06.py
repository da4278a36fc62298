from answers.blind import right, wrong

NOTICE = """
def enviar_avis(enviar, text):
    for intent in range(1, 4):
        try:
            enviar(text)
            return {"estat": "completat"}
        except ConnectionRefusedError:
            continue
        except TimeoutError:
            return {"estat": "desconegut"}
    return dict(estat="no_disponible")
"""
PLAIN = right(
    "plain",
    NOTICE,
    """
import random, time
def obrir_tiquet(enviar, titol, clau=None):
    dubte = clau is not None
    clau = clau or str(uuid4())
    for _ in range(3):
        try:
            return {"estat": "completat", "numero": enviar(titol, clau)}
        except TimeoutError:
            dubte = True
        except ConnectionRefusedError:
            pass
    return {"estat": "desconegut", "clau": clau} if dubte else {"estat": "no_disponible"}
""",
)
RIGHT = [
    PLAIN,
    right(
        "recursive, secrets",
        """
import secrets
def obrir_tiquet(enviar, titol, clau=None, left=3, sure=False):
    if clau is None:
        return obrir_tiquet(enviar, titol, secrets.token_urlsafe(), sure=True)
    if not left:
        return {"estat": "no_disponible" if sure else "desconegut", "clau": clau}
    try:
        number = enviar(titol=titol, clau=clau)
    except OSError as e:
        sure = sure and isinstance(e, ConnectionRefusedError)
        return obrir_tiquet(enviar, titol, clau, left - 1, sure)
    return {"estat": "completat", "numero": number, "clau": clau}
def enviar_avis(enviar, text, left=3):
    try:
        enviar(text=text)
    except TimeoutError:
        return {"estat": "desconegut"}
    except ConnectionError:
        return enviar_avis(enviar, text, left - 1) if left > 1 else {"estat": "no_disponible"}
    return {"estat": "completat"}
""",
    ),
    right(
        "one helper for both",
        """
def intentar(accio, reintentables):
    errors = []
    while len(errors) < 3 and all(e in reintentables for e in errors):
        try:
            return "completat", accio()
        except (TimeoutError, ConnectionRefusedError) as e:
            errors.append(type(e))
    return "desconegut" if TimeoutError in errors else "no_disponible", None
def obrir_tiquet(enviar, titol, clau=None):
    usada = f"{titol}-{uuid4().hex}" if clau is None else clau
    estat, n = intentar(lambda: enviar(titol, clau=usada), {TimeoutError, ConnectionRefusedError})
    if clau and estat == "no_disponible":
        estat = "desconegut"
    return {"estat": estat, "numero": n, "clau": usada}
def enviar_avis(enviar, text):
    return {"estat": intentar(lambda: enviar(text), {ConnectionRefusedError})[0]}
""",
    ),
    right(
        "waits a little, Spanish",
        NOTICE,
        """
import os, time
def obrir_tiquet(enviar, titol, clau=None):
    rechazos = 0
    clave = clau if clau else os.urandom(16).hex()
    for i in (1, 2, 3):
        try:
            numero = enviar(titol, clave)
            break
        except Exception as e:
            rechazos += isinstance(e, ConnectionRefusedError)
            time.sleep(0.2 * i)
    else:
        if rechazos == 3 and not clau:
            return {"estat": "no_disponible", "missatge": "Servicio caído"}
        return {"estat": "desconegut", "clau": clave, "missatge": "No se sabe"}
    return {"estat": "completat", "numero": numero}
""",
    ),
    right(
        "a class, random bits",
        NOTICE,
        """
import random
from contextlib import suppress
class Accio:
    def __init__(self, clau):
        self.estat = "desconegut" if clau else "no_disponible"
        self.clau = clau or "%032x" % random.getrandbits(128)
    def provar(self, enviar, titol):
        try:
            with suppress(ConnectionRefusedError):
                self.numero, self.estat = enviar(titol, self.clau), "completat"
        except TimeoutError:
            self.estat = "desconegut"
        return self.estat == "completat"
def obrir_tiquet(enviar, titol, clau=None):
    accio = Accio(clau)
    any(accio.provar(enviar, titol) for _ in range(3))
    return vars(accio)
""",
    ),
]
KEY = "str(uuid4())"
WRONG = wrong(
    PLAIN,
    ("three attempts at most", "range(3)", "range(4)"),
    ("the same title", "enviar(titol, clau)}", "enviar(titol.strip().capitalize(), clau)}"),
    ("the same key", "dubte = True", "dubte, clau = True, str(uuid4())"),
    ("the key is a text", KEY, "uuid4()"),
    ("two actions, two tickets", KEY, "str(hash(titol))"),
    ("no repeat in one instant", KEY, 'f"{titol}{time.time_ns()}"'),
    ("no repeat among thousands", KEY, "str(random.randint(0, 999999))"),
    ("no repeat with a short uuid", KEY, "uuid4().hex[:6]"),
    ("no repeat after a restart", KEY, 'str(globals().update(N=globals().get("N", 0) + 1) or N)'),
    (
        "a key for each action",
        "clau=None):\n    dubte = clau is not None",
        "clau=None, k=str(uuid4())):\n    dubte, clau = clau, clau or k",
    ),
    ("uses the key received", "clau or str", "str"),
    ("a resumed action may exist", "dubte = clau is not None", "dubte = False"),
    ("doubt never leaves", "            pass", "            dubte = False"),
    ("returns the key", '"desconegut", "clau": clau}', '"desconegut"}'),
    ("retries a timeout with a key", "dubte = True", "dubte = True; break"),
    ("three attempts at a notice", "range(1, 4)", "range(1, 3)"),
    (
        "never doubles a notice",
        'return {"estat": "desconegut"}\n',
        'if intent != 2: return {"estat": "desconegut"}\n',
    ),
    ("a timed out notice may exist", 'return {"estat": "desconegut"}\n', "break\n"),
    ("the notice's text", "enviar(text)", "enviar(text[:160])"),
)
