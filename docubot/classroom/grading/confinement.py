"""Has the Linux kernel confine this process: Landlock for files, seccomp for all the rest.

Landlock's own rules for sockets and signals need a recent kernel, and it has none for a file's
mode, times or attributes. A list of allowed system calls closes those on any kernel.
"""

import errno
import os
import site
import socket
import sqlite3
import ssl
import sys
import sysconfig
import zoneinfo
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import landlockpy
import seccompy
from landlockpy import AccessFS
from seccompy import ArgCmp, CmpOp, Filter

from docubot.editions import PACKAGE, _

SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /usr/share/zoneinfo
    /etc/localtime /etc/mime.types /etc/ssl/certs /usr/share/ca-certificates /dev/urandom
"""
ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    open openat stat lstat fstat newfstatat statx access faccessat readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    ftruncate fsync fdatasync fcntl ioctl mmap munmap mremap mprotect madvise brk
    futex clone set_robust_list rseq exit exit_group sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall kill tgkill
    alarm setitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    socketpair sendto recvfrom getsockname getrandom uname sysinfo getrusage prlimit64
    getpid gettid getppid getuid geteuid getgid getegid
"""
# These report success and do nothing, so that copying a file in the scratch folder still works.
IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat
    setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr
"""
REFUSED = "socket fork vfork execve symlink symlinkat link linkat truncate"

CLONE_THREAD, AF_UNIX, SOCK_STREAM, SOCK_TYPE = 0x10000, 1, 1, 0xF
FIONBIO, FIONCLEX, FIOCLEX = 0x5421, 0x5450, 0x5451
F_SETOWN, F_SETOWN_EX, F_SETLEASE = 8, 15, 1024
INT = 0xFFFFFFFF  # the kernel ignores the upper half of an int argument


def confine(scratch: Path) -> None:
    """For good. Call it while the process has one thread: older ones would stay free."""
    read = AccessFS.READ_FILE | AccessFS.READ_DIR
    write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    arrange = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    with landlockpy.Ruleset() as rules:
        for path in _needed_by_python():
            rules.allow_path(path, read if path.is_dir() else AccessFS.READ_FILE)
        rules.allow_path(PACKAGE, AccessFS.READ_DIR)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | write)
        rules.allow_path(scratch, read | write | arrange | AccessFS.REFER)
        rules.restrict()
    _conditions().load()
    _calls().load()
    os.utime = _require_file


def gaps(outside: Path) -> Iterator[str]:
    """What the kernel does not really stop, tried on a file made for that."""
    attempts: dict[str, Callable[[], object]] = {
        _("es poden llegir fitxers de fora"): outside.read_bytes,
        _("es poden modificar fitxers de fora"): lambda: outside.open("ab"),
        _("es poden crear fitxers fora"): outside.with_name("new").mkdir,
        _("es poden enviar senyals a altres processos"): lambda: os.kill(os.getppid(), 0),
        _("es pot fer servir la xarxa"): socket.socket,
        _("es poden crear processos"): lambda: os.fork() or os._exit(0),
    }
    for gap, attempt in attempts.items():
        with suppress(OSError):
            attempt()
            yield gap
    # These raise if confinement shuts out this installation, which would fail right answers.
    for module in ("colorsys", "cmath", "tqdm.utils"):  # none of them is preloaded
        import_module(module)
    Path(__file__).read_bytes()
    sqlite3.connect("probe.db").execute("CREATE TABLE probe (id)")


def _require_file(path: Any, *args: object, **options: object) -> None:
    """`Path.touch` creates a file only if `utime` fails, which the ignored call never does."""
    os.stat(path)  # noqa: PTH116


def prepare() -> None:
    """Does once, before forking, the work that is the same for every process."""
    with suppress(OSError):  # the probe will tell
        _needed_by_python()
        landlockpy.supported()
        seccompy.supported()
        _ = _calls().program


@cache
def _needed_by_python() -> list[Path]:
    """Never all of `sys.path`: an editable install puts the checkout, with the solutions, there."""
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    libraries += [path for path in sys.path if path.endswith(("-packages", "lib-dynload"))]
    trusted = ssl.get_default_verify_paths()  # like time zones, they move with Python's build
    data = filter(None, [*zoneinfo.TZPATH, trusted.cafile, trusted.capath, *SYSTEM_FILES.split()])
    parts = [*PACKAGE.glob("*"), *PACKAGE.glob("editions/*"), *PACKAGE.glob("editions/locale/*/*")]
    # In a checkout, the instructor's catalogues hold the solutions' texts.
    paths = [part for part in parts if part.name not in ("editions", "locale", "instructor")]
    paths += map(Path, [*libraries, *data])
    paths.append(Path(sys.base_prefix, "lib"))  # conda keeps its shared libraries here
    return [path for path in dict.fromkeys(paths) if path.exists()]


@cache
def _calls() -> Filter:
    """ENOSYS for the unlisted calls makes the C library fall back on older, listed ones."""
    calls = Filter(default=seccompy.Action.ERRNO | errno.ENOSYS)
    for name in ALLOWED.split():
        with suppress(ValueError):  # not every architecture has every call
            calls.allow(name)
    for names, error in ((IGNORED, 0), (REFUSED, errno.EPERM)):
        for name in names.split():
            with suppress(ValueError):
                calls.errno(name, error)
    return calls


def _conditions() -> Filter:
    """Narrows the allowed calls that could reach outside, by their arguments."""
    narrow = Filter()

    def only(name: str, *choices: list[ArgCmp], error: int = errno.EPERM) -> None:
        for conditions in choices:
            narrow.allow(name, args=conditions)
        narrow.errno(name, error)

    only("clone", [_bits(0, CLONE_THREAD, CLONE_THREAD)])  # threads, never processes
    only("kill", [_bits(0, os.getpid())])
    only("tgkill", [_bits(0, os.getpid())])
    only("prlimit64", [_bits(0, 0), ArgCmp(2, CmpOp.EQ, 0)])  # read its own limits
    only("socketpair", [_bits(0, AF_UNIX), _bits(1, SOCK_STREAM, SOCK_TYPE)])  # asyncio's
    only("ioctl", *([_bits(1, op)] for op in (FIONBIO, FIONCLEX, FIOCLEX)), error=errno.ENOTTY)
    for command in (F_SETOWN, F_SETOWN_EX, F_SETLEASE):  # they signal or stall other processes
        narrow.errno("fcntl", errno.EPERM, args=[_bits(1, command)])
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):  # before Linux 6.2 these pass for a read
            truncating = _bits(flags, mode | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)
            with suppress(ValueError):
                narrow.errno(name, errno.EACCES, args=[truncating])
    return narrow


def _bits(argument: int, value: int, mask: int = INT) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)
