import hashlib
import json

import pytest

from docubot.classroom.book.publish import MANIFEST, publish
from docubot.errors import ErrorDocuBot


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


@pytest.fixture
def out(tmp_path):
    """A folder with someone's notes and an earlier build, which had solutions."""
    out = write(tmp_path / "out", {"notes.txt": "meves"})
    publish(write(tmp_path / "first", {"index.html": "vell", "solutions/01.html": "42"}), out)
    return out


def test_a_rebuild_replaces_its_own_files_and_drops_the_solutions(tmp_path, out):
    publish(write(tmp_path / "second", {"index.html": "nou"}), out)
    assert read(out) == {"index.html": "nou", "notes.txt": "meves"}
    assert not (out / "solutions").exists()


@pytest.mark.parametrize("name", ["index.html", "solutions/01.html", "search.html"])
def test_a_file_that_someone_else_wrote_or_edited_stops_everything(tmp_path, out, name):
    before = read(write(out, {name: "meu"}))
    with pytest.raises(ErrorDocuBot, match=name):
        publish(write(tmp_path / "second", {"index.html": "nou", "search.html": "nou"}), out)
    assert read(out) == before


def test_the_manifest_reaches_nothing_outside_the_folder(tmp_path, out):
    manifest = json.loads((out / MANIFEST).read_bytes())
    manifest["files"]["../first/index.html"] = manifest["files"]["index.html"]
    write(out, {MANIFEST: json.dumps(manifest)})
    publish(write(tmp_path / "second", {"index.html": "nou"}), out)
    assert (tmp_path / "first/index.html").exists()


def test_a_damaged_manifest_is_named(tmp_path, out):
    with pytest.raises(ErrorDocuBot, match="malmès"):
        publish(tmp_path / "first", write(out, {MANIFEST: "[]"}))


def test_a_book_with_a_version_1_manifest_loses_only_its_own_files(tmp_path):
    files = {"index.html": "vell", "searchindex.js": "42", "_static/catalan-stemmer.js": "js"}
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    manifest = json.dumps({"version": 1, "files": digests})
    out = write(tmp_path / "out", files | {".docubot-llibre.json": manifest, "CNAME": "meu"})
    publish(write(tmp_path / "new", {"index.html": "nou", "passages.js": "nou"}), out)
    assert read(out) == {"index.html": "nou", "passages.js": "nou", "CNAME": "meu"}
