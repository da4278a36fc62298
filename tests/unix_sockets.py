"""Makes Jupyter kernels listen on Unix sockets.

Over TCP, Jupyter finds free ports, releases them, and only then starts the kernel. With tests in
parallel another one sometimes takes a port in between, and the kernel dies.
"""

import atexit
import os
import shutil
import tempfile

TRANSPORT = "tcp" if os.name == "nt" else "ipc"


def short_folder():
    """A socket's path must fit in about 100 bytes, which pytest's folders can pass."""
    folder = tempfile.mkdtemp(dir="/tmp" if TRANSPORT == "ipc" else None)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def address():
    """Connection settings that no other kernel shares."""
    return {"transport": "ipc", "ip": f"{short_folder()}/kernel"} if TRANSPORT == "ipc" else {}


def use_for_every_kernel():
    """nbval has no option for it, so this changes the default that it and nbclient share."""
    from jupyter_client import KernelManager

    original = KernelManager.__init__
    KernelManager.__init__ = lambda self, **options: original(self, **address() | options)
