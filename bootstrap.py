"""Set up .venv with the pinned dependencies, then run the quick pipeline or the tests.

    python3 bootstrap.py quick [Snakemake's options]
    python3 bootstrap.py test [pytest's options]
    python3 bootstrap.py install

It needs nothing but Python 3.11 to 3.13, and a package index.
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / "bin" / "python")
# Those for which every compiled package in requirements*.txt has a wheel.
PYTHONS = [(3, 11), (3, 12), (3, 13)]
COMMANDS = {
    "quick": ["evoprep.cli", "run", "--quick", "--"],
    "test": ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"],
    "install": [],
}


def install(requirements: Path) -> None:
    """Install a list of pins and the checkout itself, unless that has been done."""
    stamp = ENVIRONMENT / f"installed-{requirements.name}"
    pins = [path.read_text() for path in sorted(ROOT.glob("requirements*.txt"))]
    wanted = "\n".join([str(ROOT), *pins])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements.name} into .venv, which takes a few minutes.", flush=True)
    if not (ENVIRONMENT / "bin" / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--no-deps", "--requirement", requirements, "--editable", ROOT]):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info[:2] not in PYTHONS:
        sys.exit(
            f"evoprep's pinned packages install on Python 3.11 to 3.13, but this is "
            f"{platform.python_version()}: run bootstrap.py with one of those, such as python3.13."
        )
    name, *options = sys.argv[1:] or [""]
    if name not in COMMANDS:
        sys.exit(__doc__)
    if name == "quick" and options[:1] == ["--"]:  # as the command's own messages write it
        del options[0]
    install(ROOT / ("requirements.txt" if name == "quick" else "requirements-test.txt"))
    if COMMANDS[name]:
        os.chdir(ROOT)
        os.environ["PATH"] = os.pathsep.join([str(ENVIRONMENT / "bin"), os.environ["PATH"]])
        os.execv(PYTHON, [PYTHON, "-m", *COMMANDS[name], *options])


if __name__ == "__main__":
    main()
