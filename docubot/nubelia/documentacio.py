"""La wiki de Nubelia, una pàgina Markdown per tema, i el seu cercador."""

import re
import sqlite3
import unicodedata
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from docubot.errors import ErrorDocuBot

WIKI = Path(__file__).with_name("wiki")
MAX_FRAGMENTS = 3

# Surten a qualsevol pregunta: si comptessin, sempre trobaríem alguna cosa.
PARAULES_BUIDES = re.compile(
    r"\w|als?|amb|aquest\w*|cal|com|dels?|de|els?|en|ens|em|es|esta|fa|faig|fer|fins|ha|he|hi|ho|"
    r"la|les|md|me|mes|meus?|meva|meves|ne|no|nubelia|on|pels?|per|pot|podem|puc|quan\w*|que|qui|"
    r"quin\w*|se|si|son|te|tinc|tots?|un|una|va|vull"
)
TERMINACIO = re.compile(r"(?<=\w\w)(acions|acio|aments?|sos|[aeo]?n?s|[aei]r|[aeo]n?|at)$")


def llegir_wiki(pagina: str) -> str:
    """El text d'una pàgina: `llegir_wiki("plans")`."""
    return _llegir(WIKI / f"{pagina}.md")


def cercar_documentacio(consulta: str, *, wiki: Path = WIKI) -> list[dict[str, str]]:
    """Els fragments que més s'assemblen a la consulta, amb la seva font. Pot no haver-n'hi cap."""
    # Només hi entren paraules, entre cometes: res de la consulta no és sintaxi d'FTS5.
    termes = " OR ".join(f'"{arrel}"' for arrel in dict.fromkeys(_arrels(consulta).split()))
    fragments = _fragments(wiki)
    if not termes:
        return []
    # La wiki és petita: si l'índex es fa a cada cerca, mai no queda desfasat.
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE wiki USING fts5(font, text)")
        index.executemany(
            "INSERT INTO wiki (rowid, font, text) VALUES (?, ?, ?)",
            [(n, _arrels(f["font"]), _arrels(f["text"])) for n, f in enumerate(fragments)],
        )
        trobats = index.execute(
            """SELECT rowid, -bm25(wiki, 4, 1) AS punts FROM wiki  -- el títol pesa més
               WHERE wiki MATCH ? ORDER BY punts DESC LIMIT ?""",
            (termes, MAX_FRAGMENTS),
        ).fetchall()
    # El que queda molt per sota del millor només comparteix una paraula de passada.
    return [fragments[n] for n, punts in trobats if punts >= 0.6 * trobats[0][1]]


def _fragments(wiki: Path) -> list[dict[str, str]]:
    """Un fragment per cada títol que té text a sota."""
    pagines = sorted(p for p in wiki.iterdir() if p.suffix == ".md" and p.name[0] != ".")
    fragments = []
    for pagina in pagines:
        trossos = [pagina.stem, *re.split(r"(?m)^#+[^\S\n]+(.+)$", _llegir(pagina))]
        for titol, text in zip(trossos[::2], trossos[1::2], strict=True):
            if text := " ".join(text.split()):
                fragments.append(
                    {"font": f"{pagina.name} › {' '.join(titol.split())}", "text": text}
                )
    return fragments


def _llegir(pagina: Path) -> str:
    try:
        return unicodedata.normalize("NFC", pagina.read_text("utf-8-sig")).strip()
    except UnicodeDecodeError:
        raise ErrorDocuBot(f"Cal desar la pàgina {pagina.name} amb codificació UTF-8.") from None


@lru_cache(maxsize=4096)
def _arrels(text: str) -> str:
    """«Límits de les tasques» i «limit d'una tasca» donen el mateix: «limit tasc»."""
    lletres = unicodedata.normalize("NFKD", text.casefold())
    paraules = re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f·]", "", lletres))
    arrels = [TERMINACIO.sub("", p) for p in paraules if not PARAULES_BUIDES.fullmatch(p)]
    return " ".join(re.sub("qu$", "c", re.sub("(gu|j)$", "g", arrel)) for arrel in arrels)
