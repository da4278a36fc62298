"""Gives an edition's notebooks their outputs, by running each in a new Jupyter kernel."""

# mypy: disable-error-code="no-untyped-call"

import asyncio
import multiprocessing
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import nbformat
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import write_connection_file
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from docubot.classroom.book.kernel import PRELOADED, be_a_kernel
from docubot.editions import _
from docubot.errors import ErrorDocuBot

CAN_FORK = sys.platform == "linux"  # macOS has fork, but its system libraries do not survive it
SECONDS_TO_START = 120
SECONDS_TO_STOP = 10


def run_notebooks(paths: list[Path], step_done: Callable[[], None]) -> None:
    """In place. The kernels get this process's environment."""
    multiprocessing.set_start_method("forkserver" if CAN_FORK else "spawn", force=True)
    multiprocessing.set_forkserver_preload(PRELOADED)
    cores = asyncio.Semaphore(min(os.cpu_count() or 1, 4))

    async def in_turn(path: Path) -> None:
        async with cores:
            await _run(path)
        step_done()

    async def run_all() -> None:
        await asyncio.gather(*map(in_turn, reversed(paths)))  # the last lessons take longest

    asyncio.run(run_all())


async def _run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if all("remove-cell" in cell.metadata.get("tags", []) for cell in code):
        return  # the book would show none of its outputs
    runner = NotebookClient(notebook, store_widget_state=False, coalesce_streams=True)
    async with _kernel(path.parent) as runner.kc:
        try:
            for index, cell in enumerate(notebook.cells):
                await runner.async_execute_cell(cell, index, runner.code_cells_executed + 1)
        except (CellExecutionError, DeadKernelError) as error:
            failure = _("No he pogut executar {name}: {error}")
            raise ErrorDocuBot(failure.format(name=path.name, error=error)) from None
    nbformat.write(notebook, path)


@asynccontextmanager
async def _kernel(folder: Path) -> AsyncIterator[AsyncKernelClient]:
    private = Path(tempfile.mkdtemp())
    # A Unix socket cannot be taken by another kernel before this one listens, as a port can.
    transport, address = ("ipc", str(private / "k")) if CAN_FORK else ("tcp", "127.0.0.1")
    connection_file, __ = write_connection_file(
        str(private / "kernel.json"),
        transport=transport,
        ip=address,
        key=secrets.token_hex().encode(),
    )
    process = multiprocessing.Process(target=be_a_kernel, args=(connection_file, folder))
    process.start()

    class Client(AsyncKernelClient):
        async def is_alive(self) -> bool:
            return process.is_alive()

    client = Client(connection_file=connection_file)
    client.load_connection_file()
    client.start_channels(stdin=False, hb=False)
    try:
        await client.wait_for_ready(SECONDS_TO_START)
        yield client
    finally:
        client.shutdown()  # it ends the servers that a lesson has started
        await asyncio.to_thread(process.join, SECONDS_TO_STOP)
        process.kill()
        client.stop_channels()
