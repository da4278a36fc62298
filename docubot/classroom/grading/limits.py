"""What a notebook may use, and the watch that holds a whole process to that from outside."""

import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

if sys.platform != "win32":
    import resource

MB = 2**20
PATROL_SECONDS = 0.1


@dataclass(frozen=True)
class Limits:
    """Time is CPU time and time spent asleep, so waiting for a busy machine costs nothing."""

    call_cpu: float = 1  # seconds, for one call by a check; a right answer takes milliseconds
    call_wait: float = 15
    call_objects: int = 1_000_000  # a loop that keeps appending would take gigabytes in that second
    step_cpu: float = 5  # for one top-level statement or one check
    step_wait: float = 30
    total_cpu: float = 40  # for the cells and the checks together
    total_wait: float = 180
    memory: int = 1024 * MB
    output: int = 10 * MB  # characters printed by one statement
    file_size: int = 16 * MB
    disk: int = 100 * MB
    files: int = 2000
    threads: int = 200
    stops: int = 10  # statements, or checks, stopped before giving up on a notebook


def limit_this_process(limits: Limits) -> None:
    """Hard ceilings for what can happen between two patrols, or with nobody watching."""
    if sys.platform != "win32":
        ceilings = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: int(limits.total_cpu) + 60,
            resource.RLIMIT_FSIZE: limits.file_size,
            resource.RLIMIT_NOFILE: 256,
        }
        if sys.platform == "linux":  # addresses, of which threads reserve far more than they use
            ceilings[resource.RLIMIT_AS] = limits.memory + 2048 * MB
        for kind, ceiling in ceilings.items():
            with suppress(ValueError, OSError):  # the machine's own is lower
                resource.setrlimit(kind, (ceiling, ceiling))


class Watch:
    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self._pid, self._scratch, self._limits = pid, scratch, limits
        self._step: object = None
        self._cpu = self._wait = self._cpu_at_step = self._wait_at_step = self._cpu_at_start = 0.0

    def patrol(self, step: object) -> str | None:
        """The limit that the process has passed, if any. `step` is what it is running."""
        try:
            return self._exceeded(step)
        except (psutil.NoSuchProcess, psutil.AccessDenied):  # it, or a thread of it, is ending
            return None

    def _exceeded(self, step: object) -> str | None:
        process, limits = psutil.Process(self._pid), self._limits
        if sys.platform == "win32":  # a venv's python.exe only launches the real one
            process = (process.children() or [process])[0]
        cpu = sum(process.cpu_times()[:2])
        if cpu == self._cpu and not _wants_to_run(process):
            self._wait += PATROL_SECONDS
        self._cpu = cpu
        if step is None:  # still importing: not the student's time
            self._cpu_at_start = cpu
        if step != self._step:
            self._step, self._cpu_at_step, self._wait_at_step = step, cpu, self._wait
        passed = {
            "cpu": step is not None and cpu - self._cpu_at_step > limits.step_cpu,
            "wait": step is not None and self._wait - self._wait_at_step > limits.step_wait,
            "total": cpu - self._cpu_at_start > limits.total_cpu or self._wait > limits.total_wait,
        }
        hoarded = _hoarded(process.memory_info().rss, process.num_threads(), self._scratch, limits)
        return hoarded or next((limit for limit, is_passed in passed.items() if is_passed), None)


def hoarded_by_this_process(scratch: Path, limits: Limits) -> str | None:
    """Asked after each step, so that the next one is never blamed for what it left."""
    if sys.platform == "linux":  # confined, it cannot read /proc as psutil would
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    else:
        memory = psutil.Process().memory_info().rss
    return _hoarded(memory, threading.active_count(), scratch, limits)


def _hoarded(memory: int, threads: int, scratch: Path, limits: Limits) -> str | None:
    if memory > limits.memory:
        return "memory"
    if threads > limits.threads:
        return "threads"
    return "disk" if _fills_the_disk(scratch, limits) else None


def _fills_the_disk(scratch: Path, limits: Limits) -> bool:
    count = size = 0
    folders = [str(scratch)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if count > limits.files or size > limits.disk:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # removed meanwhile
            continue
        except OSError:  # too deep or closed to measure; Windows says so of any being removed
            return sys.platform != "win32"
    return False


def _wants_to_run(process: psutil.Process) -> bool:
    """Only Linux tells a process that sleeps from one that queues for the CPU or the disk."""
    queueing = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return sys.platform == "linux" and any(
        psutil.Process(thread.id).status() in queueing for thread in process.threads()
    )
