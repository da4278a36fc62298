"""Starts Ollama or llama.cpp on a free loopback port, from what `.ci/local_models` installs."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

MODEL = "granite"
SMALL_CONTEXT = "granite-4k"  # on Ollama: the context that it gives by default
CONTEXT = "16384"
THREADS = os.environ.get("LOCAL_MODELS_THREADS", "2")  # more than the idle cores is far slower


class Unavailable(Exception):
    """The server is missing or does not run on this machine, which is no fault of the course."""


def installed(path):
    if not (folder := os.environ.get("LOCAL_MODELS")):
        raise Unavailable("LOCAL_MODELS is not set; see docs/models.md")
    if not (found := Path(folder, path).resolve()).exists():
        raise Unavailable(f"{path} is not in {folder}; run .ci/local_models")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, scratch, environment):
    url, log = f"http://127.0.0.1:{port}", scratch / "server.log"
    with log.open("wb") as output:
        server = psutil.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        for _ in range(240):
            with suppress(httpx2.TransportError):
                if httpx2.get(f"{url}/v1/models", trust_env=False).is_success:
                    break
            if server.poll() is not None:
                raise Unavailable(f"it stopped: {log.read_text(errors='replace')[-300:]}")
            time.sleep(0.5)
        yield url
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()


def answering(url):
    """The URL, once a bare request shows that the server itself works."""
    request = {"model": MODEL, "max_tokens": 1, "messages": [{"role": "user", "content": "Hi"}]}
    try:
        reply = httpx2.post(f"{url}/v1/messages", json=request, timeout=120, trust_env=False)
        reply.raise_for_status()
    except httpx2.HTTPError as error:
        raise Unavailable(f"it cannot run the model: {error}") from error
    return url


@contextmanager
def llama_cpp(scratch):
    port = free_port()
    command = [installed("llama.cpp/bin/llama-server"), "--model", installed("granite.gguf")]
    command += f"--alias {MODEL} --jinja --temp 0 --repeat-penalty 1.1 --parallel 1".split()
    command += f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --threads {THREADS}".split()
    # Its maths library has threads of its own, which would spin while they wait.
    threads = {"OMP_NUM_THREADS": THREADS, "MKL_NUM_THREADS": THREADS, "OMP_WAIT_POLICY": "PASSIVE"}
    with running(command, port, scratch, threads | {"HOME": str(scratch)}) as url:
        yield answering(url)


@contextmanager
def ollama(scratch):
    program, weights, port = installed("ollama/bin/ollama"), installed("granite.gguf"), free_port()
    environment = {
        "HOME": str(scratch),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_KEEP_ALIVE": "1h",
    }
    shutil.copy(weights, scratch)
    recipe = Path(__file__).with_name("Modelfile").read_text("utf-8")
    with running([program, "serve"], port, scratch, environment) as url:
        for name, context in [(MODEL, CONTEXT), (SMALL_CONTEXT, 4096)]:
            limits = f"PARAMETER num_thread {THREADS}\nPARAMETER num_ctx {context}\n"
            (scratch / "Modelfile").write_text(recipe + limits, "utf-8")
            create = [program, "create", name]
            subprocess.run(create, cwd=scratch, env=environment, capture_output=True)
        yield answering(url)
