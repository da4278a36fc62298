from pathlib import Path

from docubot import editions
from docubot.editions.files import translated

ROOT = Path(__file__).parents[2]


def test_each_edition_has_its_own_screenshots():
    pictures = [path.relative_to(ROOT) for path in ROOT.glob("notebooks/img/*.png")]
    assert pictures
    for name in pictures:
        master = (ROOT / name).read_bytes()
        versions = {translated(name, master, code) for code in editions.languages()}
        assert len(versions) == len(editions.languages()), "run scripts/page_pictures.py"
        assert all(version.startswith(b"\x89PNG") for version in versions)
