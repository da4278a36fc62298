"""Puts a built site in the user's folder, touching only what an earlier build left there."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from docubot.editions import _
from docubot.errors import ErrorDocuBot

MANIFEST = ".docubot-llibre.json"


def publish(site: Path, out: Path) -> None:
    files = sorted(path for path in site.rglob("*") if path.is_file())
    new = {path.relative_to(site).as_posix(): _digest(path) for path in files}
    old = _earlier_build(out)
    foreign = [
        name
        for name in new | old
        if (out / name).is_symlink()
        or ((out / name).exists() and _digest(out / name) not in (new.get(name), old.get(name)))
    ]
    if foreign:
        refusal = _(
            "A {out} hi ha fitxers que no he fet jo, o que algú ha modificat, i que es "
            "perdrien: {files}. No he tocat res. Mou-los, o tria una altra carpeta."
        )
        some = ", ".join(foreign[:5]) + ("..." if len(foreign) > 5 else "")
        raise ErrorDocuBot(refusal.format(out=out, files=some))
    for name in old.keys() - new.keys():  # above all, the solutions of an earlier build
        (out / name).unlink(missing_ok=True)
        with suppress(OSError):
            (out / name).parent.rmdir()
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / name, out / name)
    (out / MANIFEST).write_text(json.dumps({"version": 1, "files": new}, indent=1), "utf-8")


def _earlier_build(out: Path) -> dict[str, str]:
    """The digest of each file that the last build wrote in this folder."""
    try:
        files = json.loads((out / MANIFEST).read_bytes())["files"].items()
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ErrorDocuBot(
            _(
                "{out} està malmès, i no sé quins fitxers són del llibre anterior. Tria una altra "
                "carpeta."
            ).format(out=out / MANIFEST)
        ) from error
    inside = out.resolve()
    return {name: sha for name, sha in files if (out / name).resolve().is_relative_to(inside)}


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
