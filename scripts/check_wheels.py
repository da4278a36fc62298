"""Check that the pins install with no compiler on every platform and Python that we claim.

    python scripts/check_wheels.py

It resolves and downloads no more than metadata, so it runs anywhere. It needs the index.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSIONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = {
    "x86_64-manylinux_2_28": VERSIONS,
    "aarch64-manylinux_2_28": VERSIONS,
    "x86_64-apple-darwin": VERSIONS,
    "aarch64-apple-darwin": VERSIONS,
    "x86_64-pc-windows-msvc": VERSIONS,
    "aarch64-pc-windows-msvc": VERSIONS[1:],  # PyYAML has no wheel for its 3.11
}
NO_GRADING = {("aarch64-pc-windows-msvc", "3.15")}  # python-calamine has no wheel for it


def problem(requirements, platform, version):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--only-binary=:all:"]
    target = [
        "--no-python-downloads",
        f"--python-platform={platform}",
        f"--python-version={version}",
    ]
    done = subprocess.run(
        [*command, *target, "--constraints=requirements.txt"],
        input="\n".join(requirements),
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        capture_output=True,
        text=True,
    )
    return done.stderr if done.returncode else ""


if __name__ == "__main__":
    needs = runpy.run_path(str(ROOT / "start.py"))["needs"]
    failed = False
    for platform, versions in PLATFORMS.items():
        for version in versions:
            commands = ["check", "book", "handout"]
            if (platform, version) not in NO_GRADING:
                commands.append("grade")
            requirements = {"uv"}.union(*map(needs, commands))
            found = problem(requirements, platform, version)
            print(platform, version, found or "ok", flush=True)
            failed |= bool(found)
    sys.exit(failed)
