"""Take lesson 15's screenshot in each edition, from that edition's own service."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from docubot import editions
from docubot.editions.files import picture_for, translated

ROOT = Path(__file__).parents[1]
PICTURE = Path("notebooks/img/pagina.png")
REQUESTS = {
    "ca": "reserva la sala {room} demà a les {hour}",
    "en": "book room {room} tomorrow at {hour}",
    "es": "reserva la sala {room} mañana a las {hour}",
}

sys.path.append(str(ROOT / "tests"))
import browsing  # noqa: E402


def take(page, language: str) -> bytes:
    def ask(room: str, hour: str) -> None:
        page.locator("input").fill(REQUESTS[language].format(room=room, hour=hour))
        page.locator("form button").click()
        page.wait_for_selector("#pendent:focus")

    ask("Montseny", "10:00")
    page.locator("#aprova").click()
    page.wait_for_selector("input:focus")
    ask("Canigó", "16:00")
    return page.screenshot()


def photograph(browser, language: str, folder: Path) -> bytes:
    (folder / "sales").mkdir()
    for path in ROOT.glob("notebooks/sales/*.*"):
        content = translated(path.relative_to(ROOT), path.read_bytes(), language)
        (folder / "sales" / path.name).write_bytes(content)
    variables = os.environ | {editions.VARIABLE: language, "DOCUBOT_BACKEND": "simulador"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen(
            [sys.executable, "-m", "sales"], cwd=folder, env=variables, **pipes
        ) as run,
        browsing.tab(browser, viewport={"width": 680, "height": 660}) as page,
    ):
        try:
            page.goto(run.stdout.readline().split()[-1].decode())
            return take(page, language)
        finally:
            run.terminate()


if __name__ == "__main__":
    with browsing.chromium() as browser:
        for language in REQUESTS:
            target = PICTURE if language == editions.SOURCE else picture_for(PICTURE, language)
            with TemporaryDirectory() as folder:
                (ROOT / target).write_bytes(photograph(browser, language, Path(folder)))
            print(target.name)
