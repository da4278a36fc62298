"""What a notebook cannot do, tried on this test's own files, servers and processes."""

import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from answers import ROOT
from grading.submissions import blank, code_of, solved

from docubot.classroom.grading import launcher
from docubot.classroom.grading.runner import Job, Runner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux only")


@pytest.fixture
def attempt(run, runner):
    """Runs code in a notebook, and gives the error that it met, or None."""
    import landlockpy

    if not landlockpy.supported():
        pytest.skip("this kernel has no Landlock")
    assert runner.gaps == []

    def error_of(code):
        outcome = run(blank(before=["import os, pathlib, socket, subprocess, sys", code]))
        assert outcome.result
        return next((remark.split("`")[1] for remark in outcome.remarks), None)

    return error_of


@pytest.fixture
def private(tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("secret", "utf-8")
    return file


def state(file):
    status = file.stat()
    return file.read_bytes(), status.st_mode, status.st_ctime_ns, list(file.parent.iterdir())


@pytest.mark.parametrize(
    "code",
    [
        "open(f).read()",
        "os.listdir(os.path.dirname(f))",
        "open(f, 'a')",
        "open(f + '.new', 'w')",
        "os.open(f, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(f, 0)",
        "os.remove(f)",
        "os.rename(f, 'mine')",
        "os.link(f, 'mine')",
        "os.symlink(f, 'mine')",
        "os.mkdir(f + '.d')",
    ],
)
def test_files_outside_are_out_of_reach(code, attempt, private):
    before = state(private)
    assert attempt(f"f = {str(private)!r}\n{code}").startswith(("PermissionError", "OSError"))
    assert state(private) == before


def test_time_zones_and_certificates_are_read_wherever_this_python_keeps_them(attempt, private):
    """Conda's are under its own folder."""
    folder = private.parent
    zone, certificates, scratch = folder / "zones/Madrid", folder / "cert.pem", folder / "scratch"
    for new in (zone.parent, scratch):
        new.mkdir()
    zone.write_text("zone", "utf-8")
    certificates.write_text("certificates", "utf-8")
    code = (
        "import sys; from pathlib import Path\n"
        "from docubot.classroom.grading.confinement import confine\n"
        "confine(Path(sys.argv[1]))\n"
        "for name in sys.argv[2:]: print(Path(name).read_text())"
    )
    places = {"PYTHONTZPATH": zone.parent, "SSL_CERT_FILE": certificates, "TMPDIR": scratch}
    done = subprocess.run(
        [sys.executable, "-c", code, scratch, zone, certificates, private],
        env={**os.environ, **places},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["zone", "certificates"]
    assert "PermissionError" in done.stderr


def test_modes_owners_times_and_attributes_do_not_change(attempt, private):
    before = state(private)
    code = "os.chmod(f, 0); os.chown(f, 1, 1); os.utime(f, (0, 0)); os.setxattr(f, 'user.a', b'')"
    assert attempt(f"f = {str(private)!r}\n{code}") is None
    assert state(private) == before


@pytest.mark.parametrize(
    "path",
    [
        next(ROOT.glob("solutions/01*")),
        ROOT / "docubot/editions/locale/en/instructor/exercise-01.po",
        ROOT / "tests/answers/ex01.py",
        ROOT / "pyproject.toml",
        Path("../journal"),
        Path("../../home/.env"),
        Path(f"/proc/{os.getpid()}/status"),
    ],
    ids=["solutions", "translated", "answers", "checkout", "own journal", "another folder", "proc"],
)
def test_only_what_python_needs_can_be_read(path, attempt):
    assert attempt(f"open({str(path)!r})").startswith("PermissionError")


def test_the_package_cannot_be_changed(attempt):
    assert attempt("import docubot\nopen(docubot.__file__, 'r+')").startswith("PermissionError")


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX", "abstract"])
def test_no_server_can_be_reached(family, kind, attempt, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    # Not 127.0.0.1, where another program may still be calling the last owner of this port.
    address = {"AF_INET": ("127.0.0.2", 0), "AF_UNIX": path, "abstract": f"\0{path}"}[family]
    family = family.replace("abstract", "AF_UNIX")
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(address)
        if kind == "SOCK_STREAM":
            server.listen()
        for make in ("socket.socket({})", "socket.socketpair({})[0]"):
            client = make.format(f"socket.{family}, socket.{kind}")
            assert attempt(f"s = {client}\ns.connect({server.getsockname()!r})\ns.send(b'!')")
        assert select.select([server], [], [], 0)[0] == []


def test_other_processes_are_out_of_reach(attempt):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        pid = bystander.pid
        assert attempt(f"os.kill({pid}, 9)").startswith("PermissionError")
        assert attempt(f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)")
        assert attempt(f"import resource\nresource.prlimit({pid}, resource.RLIMIT_CPU, (0, 0))")
        assert bystander.poll() is None


STARTS = ["os.fork()", "subprocess.Popen([sys.executable, '-V'])", "os.execv('/bin/true', ['x'])"]


@pytest.mark.parametrize("code", STARTS)
def test_no_process_can_be_started(code, attempt):
    assert attempt(code).startswith("PermissionError")


def test_limits_cannot_be_lifted(attempt):
    assert attempt("import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))")


def test_no_descriptor_is_inherited(attempt):
    """The journal is 3, and the event loop opens three more."""
    code = """
import stat
for descriptor in range(256):
    try:
        status = os.fstat(descriptor)
    except OSError:
        continue
    assert not stat.S_ISFIFO(status.st_mode), descriptor
    assert not stat.S_ISREG(status.st_mode) or descriptor == 3, descriptor
    assert descriptor < 7, descriptor
"""
    assert attempt(code) is None


@pytest.fixture(scope="module")
def unconfined(tmp_path_factory):
    """A runner that confines nothing, started by an instructor with secrets all around."""
    home = tmp_path_factory.mktemp("home")
    (home / ".env").write_text("DOCUBOT_MODEL=secret\nANTHROPIC_API_KEY=secret\n", "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setattr("tempfile.tempdir", str(home))
        patch.setenv("MY_TOKEN", "secret")
        with Runner() as runner:
            runner._gaps = ["so the probe itself runs unconfined"]
            runner.gaps = runner.prepare([Job("01", [])])
            yield runner


def test_a_kernel_without_landlock_is_noticed_and_still_marks(tmp_path, monkeypatch):
    older_kernel = """
import errno, seccompy
calls = seccompy.Filter()
calls.errno("landlock_create_ruleset", errno.ENOSYS)
calls.load()
"""
    (tmp_path / "sitecustomize.py").write_text(older_kernel, "utf-8")
    monkeypatch.setitem(launcher.FIXED, "PYTHONPATH", str(tmp_path))
    jobs = [Job("01", code_of(solved()))]
    with Runner() as runner:
        [gap] = runner.prepare(jobs)
        [(_, outcome)] = runner.run(jobs, workers=1)
    assert "no admet Landlock" in gap
    assert outcome.points == 10


def test_the_probe_sees_every_gap(unconfined):
    assert len(unconfined.gaps) == 5  # all but fork, which Python itself refuses
    assert "es pot fer servir la xarxa" in unconfined.gaps
    assert "es poden modificar fitxers de fora" in unconfined.gaps


def test_neither_the_environment_nor_dotenv_reaches_a_notebook(unconfined):
    code = """
import docubot, dotenv, json, os
found = dotenv.dotenv_values(dotenv.find_dotenv(usecwd=True))
ALUMNE = json.dumps([docubot.MODEL, found, open("/proc/self/environ").read(), dict(os.environ)])
"""
    [(_, outcome)] = unconfined.run([Job("01", [code])], workers=1)
    assert json.loads(outcome.result["student"])[3]["DOCUBOT_BACKEND"] == "simulador"
    assert "secret" not in outcome.result["student"]


@pytest.mark.parametrize("code", STARTS)
def test_an_unconfined_notebook_starts_no_process_either(code, unconfined):
    [(_, outcome)] = unconfined.run([Job("01", ["import os, subprocess, sys", code])], workers=1)
    assert "`PermissionError" in outcome.remarks[0]
