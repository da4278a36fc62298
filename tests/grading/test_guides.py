import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/guides.py"))


def test_the_guide_is_current_in_each_language():
    guides = dict(SCRIPT["guides"]())
    assert {"guide.en.md", "guide.es.md"} <= {path.name for path in guides}
    for path, content in guides.items():
        assert path.read_text("utf-8") == content.decode(), "Run scripts/guides.py."
