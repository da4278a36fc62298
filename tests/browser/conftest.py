import browsing
import pytest


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("needs chromium on PATH (Debian: apt-get install chromium)")
    with browsing.chromium() as browser:
        yield browser
