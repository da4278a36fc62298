"""Les ordres del curs, tal com les ha d'escriure aquest usuari."""

from pathlib import Path

AL_COSTAT = ("docubot", ".docubot")  # el paquet: al repositori, o desplegat del fitxer repartit


def ordre(arguments: str) -> str:
    """Per als consells. En una carpeta feta amb `docubot init` no hi ha cap `start.py`."""
    programa = "python start.py" if carpeta_de_start() else "docubot"
    return f"{programa} {arguments}"


def carpeta_de_start() -> Path | None:
    """La carpeta de l'`start.py` del curs, si hi treballem a dins."""
    aqui = Path.cwd()
    for carpeta in (aqui, *aqui.parents):
        te_el_paquet = any((carpeta / nom).is_dir() for nom in AL_COSTAT)
        if te_el_paquet and (carpeta / "start.py").is_file():
            return carpeta
    return None
