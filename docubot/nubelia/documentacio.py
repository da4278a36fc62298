"""La wiki de Nubelia, una pàgina Markdown per tema, i el seu cercador."""

import re
import sqlite3
import unicodedata
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import snowballstemmer

from docubot.editions import _
from docubot.editions.files import read_data
from docubot.errors import ErrorDocuBot
from docubot.nubelia.api_projectes import normalitzar

WIKI = Path(__file__).with_name("wiki")
MAX_FRAGMENTS = 3

# Surten a qualsevol pregunta: si comptessin, sempre trobaríem alguna cosa.
PARAULES_BUIDES = _(
    "al als amb aquest aquesta aquestes aquests cal com de del dels el els em en ens es esta "
    "fa faig fer fins ha he hi ho la les md me mes meu meus meva meves ne no nubelia on pel "
    "pels per podem pot puc quan quant quanta quantes quants que qui quin quina quines quins "
    "se si son te tinc tot tots un una va vull"
)


def llegir_wiki(pagina: str) -> str:
    """El text d'una pàgina: `llegir_wiki("plans")`."""
    return _llegir(WIKI / f"{pagina}.md")


def cercar_documentacio(consulta: str, *, wiki: Path = WIKI) -> list[dict[str, str]]:
    """Els fragments que més s'assemblen a la consulta, amb la seva font. Pot no haver-n'hi cap."""
    fragments, buscades = _fragments(wiki), list(dict.fromkeys(_arrels(consulta)))
    files = [(_com(buscades, f["font"]), _com(buscades, f["text"])) for f in fragments]
    # Només hi entren paraules, entre cometes: res de la consulta no és sintaxi d'FTS5.
    termes = " OR ".join(f'"{arrel}"' for arrel in buscades)
    if not termes:
        return []
    # La wiki és petita: si l'índex es fa a cada cerca, mai no queda desfasat.
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE wiki USING fts5(font, text)")
        index.executemany("INSERT INTO wiki VALUES (?, ?)", files)
        trobats = index.execute(
            _("""SELECT rowid - 1, -bm25(wiki, 4, 1) AS punts FROM wiki  -- el títol pesa més
               WHERE wiki MATCH ? ORDER BY punts DESC LIMIT ?"""),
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
            font = f"{pagina.name} › {' '.join(titol.split())}"
            if text := " ".join(text.split()):
                fragments.append({"font": font, "text": text})
    return fragments


def _llegir(pagina: Path) -> str:
    try:
        return unicodedata.normalize("NFC", read_data(pagina)).strip()
    except UnicodeDecodeError:
        raise ErrorDocuBot(
            _("No s'ha desat {name} amb codificació UTF-8.").format(name=pagina.name)
        ) from None


@lru_cache(maxsize=4096)
def _arrels(text: str) -> tuple[str, ...]:
    """Les paraules que compten, sense accents ni terminacions: «les factures» dona «factur»."""
    paraules = re.findall(r"[^\W_]{2,}", normalitzar(text).replace("·", ""))
    paraules = [paraula for paraula in paraules if paraula not in PARAULES_BUIDES.split()]
    return tuple(snowballstemmer.stemmer(_("catalan")).stemWords(paraules))


def _com(buscades: list[str], text: str) -> str:
    """Les arrels del text, escrites com a la consulta: Snowball no sempre talla pel mateix lloc."""
    return " ".join(next((b for b in buscades if _parentes(a, b)), a) for a in _arrels(text))


def _parentes(una: str, altra: str) -> bool:
    """«pla» i «plan», «conv» i «convid»: una és l'altra amb un parell de lletres més."""
    return abs(len(una) - len(altra)) <= 2 and (una.startswith(altra) or altra.startswith(una))
