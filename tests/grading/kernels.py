"""Real Jupyter kernels, a new process for each notebook, that skip only the time to import.

Run as a script, this imports the libraries, runs nothing, and forks an ordinary ipykernel for
each connection file that it is given. It shares no code with the grader.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

SLOW_TO_IMPORT = """
anthropic.resources.messages anthropic.resources.beta ipykernel.debugger ipykernel.ipkernel pandas
docubot.agent docubot.classroom.marking docubot.views
""".split()  # noqa: SIM905


@contextmanager
def kernels(folder):
    """Gives a function: the text that `comprovar` shows after some cells have run in order."""
    import unix_sockets
    from jupyter_client import BlockingKernelClient, write_connection_file

    def comprovar_after(cells, exercise):
        check = f'comprovar("{exercise}")'
        work = folder / str(len(list(folder.iterdir())))
        work.mkdir()
        connection, _ = write_connection_file(
            str(work / "kernel.json"), key=b"test", **unix_sockets.address()
        )
        print(connection, file=server.stdin, flush=True)
        pid = int(server.stdout.readline())
        client = BlockingKernelClient(connection_file=connection)
        client.load_connection_file()
        client.start_channels(stdin=False, hb=False, control=False)
        try:
            for _ in range(120):  # until it publishes: its welcome alone is sometimes lost
                client.kernel_info()
                if client.iopub_channel.socket.poll(1000):
                    break
            for source in cells if cells[-1] == check else [*cells, check]:
                shown = []
                client.execute_interactive(
                    source,
                    allow_stdin=False,
                    stop_on_error=False,
                    output_hook=shown.append,
                    timeout=120,
                )
        finally:
            client.stop_channels()
            os.kill(pid, signal.SIGKILL)
        [display] = [message for message in shown if message["msg_type"] == "display_data"]
        return display["content"]["data"]["text/plain"]

    with subprocess.Popen(
        [sys.executable, "-Xfrozen_modules=off", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(folder), "IPYTHONDIR": str(folder / "ipython")},
    ) as server:
        yield comprovar_after


def serve():
    import gc
    from importlib import import_module

    from ipykernel.kernelapp import IPKernelApp

    for module in SLOW_TO_IMPORT:
        import_module(module)
    gc.freeze()
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, flush=True)
        else:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.chdir(os.path.dirname(line))  # noqa: PTH120
            IPKernelApp.launch_instance(["-f", line.strip(), "--HistoryManager.enabled=False"])
            os._exit(0)


if __name__ == "__main__":
    serve()
