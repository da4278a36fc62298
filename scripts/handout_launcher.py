"""El curs DocuBot sencer. Desa aquest fitxer en una carpeta i executa-hi: python start.py

La teva feina queda a el_meu_curs/. Per actualitzar el curs, substitueix aquest fitxer pel nou.
"""

import base64
import io
import runpy
import sys
import zipfile
from pathlib import Path

THIS = Path(__file__).resolve()
COURSE = THIS.with_name(".docubot")

lines = [line[2:] for line in THIS.read_bytes().splitlines() if line.startswith(b"#:")]
try:
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(b"".join(lines)))) as archive:
        archive.extractall(COURSE)
        for wheel in COURSE.glob("*.whl"):
            if wheel.name not in archive.namelist():
                wheel.unlink()
except (ValueError, zipfile.BadZipFile):
    sys.exit("Aquest fitxer està tallat o malmès. Torna'l a baixar.")
except OSError as error:
    sys.exit("No puc escriure en aquesta carpeta. Posa el fitxer en una de teva. " + str(error))
runpy.run_path(str(COURSE / "start.py"), run_name="__main__")
