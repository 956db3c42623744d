"""Installs the pinned hosts, and the runtimes that they need, outside the repository."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hosts import Host

TOOLS = ["python=3.12", "nodejs=22", "uv", "ripgrep", "tmux", "bubblewrap"]
POWERSHELL = ["powershell=7.6.6"]


@dataclass
class Cache:
    root: Path

    @property
    def tools(self) -> Path:
        return self.root / "tools" / "bin"

    @property
    def powershell(self) -> Path:
        return self.root / "powershell" / "bin"

    def install(self, host: Host) -> None:
        self.install_from_conda("tools", TOOLS)
        if host.name == "claude-code":
            self.install_from_conda("powershell", POWERSHELL)
        folder = str(self.root / host.name)
        if self.holds(host.name, host.packages):
            return
        if host.registry == "npm":
            npm = ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *host.packages]
            self.fill(host.name, host.packages, npm)
        else:
            venv = ["uv", "venv", "--quiet", "--python", str(self.tools / "python"), folder]
            pip = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", folder, *host.packages]
            self.fill(host.name, host.packages, venv, pip)

    def install_from_conda(self, name: str, packages: Sequence[str]) -> None:
        if self.holds(name, packages):
            return
        if not shutil.which("micromamba"):
            sys.exit(f"micromamba is needed to install {', '.join(packages)} for the hosts")
        create = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", str(self.root / "mamba")]
        self.fill(name, packages, [*create, "--prefix", str(self.root / name), "-c", "conda-forge", *packages])

    def holds(self, name: str, packages: Sequence[str]) -> bool:
        receipt = self.root / name / "installed.txt"
        return receipt.exists() and receipt.read_text().split() == list(packages)

    def fill(self, name: str, packages: Sequence[str], *commands: list[str]) -> None:
        print(f"installing {' '.join(packages)}", flush=True)
        shutil.rmtree(self.root / name, ignore_errors=True)
        self.root.mkdir(parents=True, exist_ok=True)
        env = os.environ | {"PATH": f"{self.tools}{os.pathsep}{os.environ['PATH']}"}
        for command in commands:
            subprocess.run(command, cwd=self.root, env=env, check=True)
        (self.root / name / "installed.txt").write_text("\n".join(packages))
