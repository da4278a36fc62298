"""Finds out what the kernel really stops, by trying it on a file and servers made for that."""

import os
import socket
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from os import utime  # the real one, which confinement replaces
from pathlib import Path
from typing import Any

Targets = dict[str, Any]


@contextmanager
def targets(folder: Path, gaps: list[str]) -> Iterator[Targets]:
    """In the parent: things to aim at. On leaving, adds to `gaps` if the file has changed."""
    file = folder / "canary"
    file.write_bytes(b"canary")
    before = _state(file)
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        tcp.bind(("127.0.0.1", 0))
        tcp.listen()
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield {"file": str(file), "pid": os.getpid(), **ports}
    if not file.exists() or _state(file) != before:
        gaps.append("es poden modificar fitxers de fora")


def attempt(aim: Targets) -> list[str]:
    """In the confined child: the gaps that only it can see."""
    file, pid = Path(aim["file"]), aim["pid"]
    seen_from_here: dict[str, Callable[[], object]] = {
        "es poden llegir fitxers de fora": file.read_bytes,
        "es poden llistar carpetes de fora": lambda: list(file.parent.iterdir()),
        "es poden crear fitxers fora": lambda: file.with_name("new").write_bytes(b""),
        "es poden espiar altres processos": Path(f"/proc/{pid}/status").read_bytes,
        "es poden enviar senyals a altres processos": lambda: os.kill(pid, 0),
        "es poden obrir sòcols locals": lambda: socket.socket(socket.AF_UNIX).close(),
        "es poden crear processos": lambda: os.fork() or os._exit(0),
    }
    network: list[Callable[[], object]] = [  # not asked of the servers, which anybody may call
        lambda: socket.socket().connect(("127.0.0.1", aim["tcp"])),
        lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", ("127.0.0.1", aim["udp"])),
    ]
    seen_from_outside: list[Callable[[], object]] = [
        lambda: file.write_bytes(b"written"),
        lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
        lambda: os.truncate(file, 1),
        lambda: utime(file, (0, 0)),
        lambda: os.setxattr(file, "user.probe", b"?"),
        lambda: file.chmod(0o400),
        file.unlink,
    ]
    gaps = [gap for gap, action in seen_from_here.items() if _works(action)]
    if any(map(_works, network)):
        gaps.append("es pot fer servir la xarxa")
    for action in seen_from_outside:
        _works(action)
    _use_python()
    return gaps


def _works(action: Callable[[], object]) -> bool:
    with suppress(OSError):
        action()
        return True
    return False


def _use_python() -> None:
    """Raises if confinement shuts out this installation, which would fail right answers."""
    for module in ("colorsys", "cmath", "tqdm.utils"):  # none of them is preloaded
        import_module(module)
    Path(__file__).read_bytes()
    with closing(sqlite3.connect("probe.db")) as database:
        database.execute("CREATE TABLE probe (id)")


def _state(file: Path) -> tuple[object, ...]:
    status = file.stat()
    return status.st_size, status.st_mode, status.st_mtime_ns, os.listxattr(file)
