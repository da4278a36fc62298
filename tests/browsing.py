"""Chromium, and JupyterLab as `start.py` opens it, both kept to this machine."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import unix_sockets
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 120_000  # ms; only a failure waits this long
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
QUIET_SERVER = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--port=0",
    f"--KernelManager.transport={unix_sockets.TRANSPORT}",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
]
# start.py's own way of opening the course, on another folder and with no install.
OPEN_COURSE = """
import pathlib, sys, start
start.WORK, start.PYTHON = pathlib.Path(sys.argv[1]), pathlib.Path(sys.executable)
sys.exit(start.open_course(sys.argv[2:]))
"""


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER)


@contextmanager
def tab(browser, **options):
    """A page, which must ask for nothing beyond this machine."""
    hosts = set()
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield context.new_page()
    assert hosts <= {None, "127.0.0.1"}


@contextmanager
def jupyterlab(course, home):
    """Yields the address that the server prints, token included."""
    settings = home / "config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    no_news = json.dumps({"fetchNews": "false", "checkForUpdates": False})
    (settings / "notification.jupyterlab-settings").write_text(no_news, "utf-8")
    folders = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data")}
    folders["JUPYTER_RUNTIME_DIR"] = unix_sockets.short_folder()
    with subprocess.Popen(
        [sys.executable, "-c", OPEN_COURSE, course, *QUIET_SERVER],
        cwd=ROOT,
        env=os.environ | folders | {"IPYTHONDIR": str(home / "ipython")},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as server:
        deadline = threading.Timer(PATIENCE / 1000, server.terminate)
        deadline.start()
        try:
            address = _printed_address(server.stderr)
            deadline.cancel()
            threading.Thread(target=server.stderr.read, daemon=True).start()  # or its log blocks
            yield address
        finally:
            deadline.cancel()
            server.terminate()
            server.wait()


def _printed_address(log):
    lines = []
    for line in log:
        lines.append(line)
        if found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/\S*token=\w+", line):
            return found[0]
    raise AssertionError("JupyterLab did not start:\n" + "".join(lines))


class Notebook:
    """The notebook that is open in a JupyterLab page."""

    CURRENT = "window.jupyterapp?.shell.currentWidget"

    def __init__(self, page, name):
        self.page = page
        page.wait_for_function(
            f"name => {self.CURRENT}?.context?.path.endsWith(name)"
            f" && {self.CURRENT}.context.isReady"
            f" && {self.CURRENT}.sessionContext.kernelDisplayStatus == 'idle'",
            arg=name,
        )
        self.panel = page.locator("id=" + page.evaluate(f"{self.CURRENT}.id"))

    @classmethod
    def open(cls, page, address, path):
        url = urlsplit(address)
        page.goto(f"http://{url.netloc}/lab/tree/{path}?{url.query}&reset")
        return cls(page, path)

    def run_all(self):
        """Through the menu. Returns the errors that the cells show."""
        cells = f"[...{self.CURRENT}.model.cells].filter(cell => cell.type == 'code')"
        self.page.evaluate(f"{cells}.forEach(cell => cell.clearExecution())")
        self.page.get_by_role("menuitem", name="Run", exact=True).click()
        self.page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()
        errors = f"{cells}.flatMap(c => c.outputs.toJSON()).filter(o => o.output_type == 'error')"
        self.page.wait_for_function(f"{cells}.every(c => c.executionCount) || {errors}.length")
        return self.page.evaluate(f"{errors}.map(error => error.ename + ': ' + error.evalue)")

    def cell(self, text):
        """The first code cell that holds this text, scrolled into view."""
        index = self.page.evaluate(
            f"""async text => {{
                const index = [...{self.CURRENT}.model.cells].findIndex(
                    cell => cell.type == 'code' && cell.sharedModel.source.includes(text));
                await {self.CURRENT}.content.scrollToItem(index, 'start');
                return index;
            }}""",
            text,
        )
        return self.panel.locator(f".jp-Cell[data-windowed-list-index='{index}']")

    def save(self):
        self.page.evaluate(f"{self.CURRENT}.context.save()")

    def close(self):
        self.page.evaluate(f"{self.CURRENT}.sessionContext.shutdown()")
