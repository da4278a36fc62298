"""A PostgreSQL server of the tests' own, in a temporary folder and on a free loopback port.

Import the fixtures that you need, with `postgres_server`, on which they depend.
"""

import atexit
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg
import pytest

PASSWORD = "zq-hunter2"
# A crash of the server loses nothing without fsync; only a crash of the machine would.
SETTINGS = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"


def programs():
    """The folder with `pg_ctl`, which Debian keeps off the path, or None."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).resolve().parent


class Server:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.numbers = itertools.count()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        self.user = "nobody" if is_root else None  # the server refuses to run as root
        (self.folder / "password").write_text(PASSWORD)
        if is_root:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        access = ["--username=app", "--auth=password", "--pwfile=password"]
        self.run("initdb", *access, "--no-sync", "--encoding=UTF8", "--locale=C")
        self.start()

    def run(self, program, *arguments):
        command = [programs() / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL
        )

    def start(self):
        self.run("pg_ctl", "start", "--log=log", "-o", f"-p {self.port} {SETTINGS}")

    def crash(self):
        self.run("pg_ctl", "stop", "--mode=immediate")

    def restart(self):
        self.crash()
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://app:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def sql(self, statement, url=None):
        with psycopg.connect(url or self.url(), autocommit=True) as db:
            db.execute(statement)

    def new_database(self):
        name = f"test{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def empty(magatzem):
    """Quicker than a new database."""
    with magatzem.transaccio():
        for table in ("escriptures", "endarrerides", "confirmacions", "converses"):
            magatzem.executar(f"DELETE FROM {table}")


@cache
def shared_server():
    """One for each process, however many modules import the fixtures."""
    server = Server()
    atexit.register(server.close)
    return server


@pytest.fixture
def postgres_server():
    if not programs():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("PostgreSQL's server is not installed")
    return shared_server()


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def store(request, tmp_path):
    """An empty store of each kind, as `magatzem=` takes it."""
    if request.param == "sqlite":
        return str(tmp_path / "guard.db")
    return request.getfixturevalue("postgres_server").new_database()
