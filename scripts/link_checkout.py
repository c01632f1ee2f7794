"""Installs the `test` group of pyproject.toml, and this checkout in place, into this environment.

An editable install would do the second, but it would compile every crate once more.
"""

import subprocess
import sys
import sysconfig
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [*pip, "install", *settings["dependency-groups"]["test"]], check=True
    )

    packages = Path(sysconfig.get_path("purelib"))
    (packages / "floatproof.pth").write_text(f"{ROOT / 'python'}\n")
    metadata = packages / "floatproof-0.dist-info"
    metadata.mkdir(exist_ok=True)
    (metadata / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: floatproof\nVersion: 0\n"
    )
    lines = []
    for group, entries in settings["project"].get("entry-points", {}).items():
        lines += [f"[{group}]", *(f"{name} = {it}" for name, it in entries.items())]
    (metadata / "entry_points.txt").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
