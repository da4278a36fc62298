"""`python start.py handout`: the whole course, without solutions, as one file for students."""

import base64
import io
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from docubot.classroom import material
from docubot.editions import _

ROOT = Path(__file__).resolve().parents[1]
LAUNCHER = ROOT / "scripts/handout_launcher.py"


def pack(wheel: Path) -> bytes:
    """The launcher, then a zip in comment lines: text survives being saved as text."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for path in (ROOT / "start.py", ROOT / "pyproject.toml", ROOT / "requirements.txt", wheel):
            files.write(path, path.name)
    lines = base64.encodebytes(archive.getvalue()).splitlines(keepends=True)
    return LAUNCHER.read_bytes() + b"".join(b"#:" + line for line in lines)


def main() -> None:
    if doubtful := sorted({*material.uncommitted(new_files=True)} & {*material.course_files()}):
        refusal = _(
            "Aquí hi ha canvis sense commit, i no sé si són apunts teus o són per als alumnes:\n"
            "{files}\n"
            "Si s'han de repartir, fes-ne commit. Si no, aparta'ls: {command}"
        )
        files = "\n".join(f"  {name}" for name in doubtful)
        sys.exit(refusal.format(files=files, command="git stash -u -- notebooks"))
    out = ROOT / "dist"
    wheel = Path(next(WheelBuilder(str(ROOT)).build(directory=str(out), versions=["standard"])))
    for older in set(out.glob("docubot-*.whl")) - {wheel}:
        older.unlink()
    (out / "start.py").write_bytes(pack(wheel))
    done = _(
        "Reparteix aquest fitxer, que no duu les solucions: {file}\n"
        "Cada alumne el desa en una carpeta i hi executa: python start.py\n"
        "Per a JupyterHub, tens el paquet al costat: {wheel}"
    )
    print(done.format(file=out / "start.py", wheel=wheel.name))


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(_("L'ordre handout no admet opcions: deixa el fitxer a dist/start.py."))
    main()
