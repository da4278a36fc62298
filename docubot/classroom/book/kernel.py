"""A Jupyter kernel's own process. It imports little, since every kernel loads it."""

import gc
import os
from pathlib import Path

# Importing these takes longer than running most lessons, so it is done once, before forking.
PRELOADED = [
    __name__,
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "anthropic.resources.messages",
    "pandas",
    "docubot.agent",
    "docubot.views.widgets",
]


def be_a_kernel(connection_file: str, folder: Path) -> None:
    from ipykernel.kernelapp import IPKernelApp

    gc.freeze()  # or the collector would copy every page that the fork shares
    os.chdir(folder)
    options = ["--log-level=ERROR", "--HistoryManager.enabled=False"]
    IPKernelApp.launch_instance(["-f", connection_file, *options])
