"""Sets BIE up in .venv, then opens the window or runs the tests. Needs only Python 3.11 or newer.

python3 launch.py            open the window on an example
python3 launch.py test       run the tests; further arguments go to pytest
python3 launch.py ARGS...    run `bie ARGS...`
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str) -> None:
    if status := subprocess.call([str(PYTHON), *arguments]):
        sys.exit(status)


def install(extras: str) -> None:
    """Install the checkout, unless these requirements are installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    has_pip = any(PYTHON.parent.glob("pip*"))
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Cannot make .venv. On Debian or Ubuntu: sudo apt-get install -y python3-venv")
    print("Installing BIE and its libraries in .venv ...", flush=True)
    python("-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}")
    stamp.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may be running this)
        sys.exit("BIE needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        python("-m", "bie.gui.system")
        os.chdir(ROOT)
        python("-m", "pytest", *arguments[1:])
    else:
        install("")
        if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            subprocess.call([str(PYTHON), "-m", "bie.gui.system", "--on-screen"])
        python("-m", "bie", *(arguments or ["segment"]))


if __name__ == "__main__":
    main(sys.argv[1:])
