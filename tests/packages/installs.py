#!/usr/bin/env python3
"""Install toolrail from each kind of package, in a throw-away home without Rust, and reach a first refusal.

The packages are those that scripts/package.py wrote for this machine. No registry is asked. Needs uv, pipx, npm,
git and curl. The time that is printed for each runs from the first command to the refusal, and is not judged.
"""

import argparse
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
INSTALL = ["install", "--host", "claude-code"]
OFFLINE = {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "npm_config_offline": "true", "npm_config_audit": "false"}


class Machine:
    """A new user's home, with a project that holds unsaved work."""

    def __init__(self, root: Path, dist: Path) -> None:
        self.dist, self.home = dist, root / "my home"
        self.project, self.bin, tools = self.home / "app", self.home / ".local/bin", root / "tools"
        self.settings = self.project / ".claude/settings.local.json"
        for folder in (self.project, tools):
            folder.mkdir(parents=True)
        for name in ("uv", "uvx", "pipx", "node", "npm", "npx"):
            (tools / name).symlink_to(shutil.which(name) or sys.exit(f"{name} is missing"))
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        path = f"{self.bin}:{tools}:/usr/bin:/bin"
        assert not shutil.which("cargo", path=path) and not shutil.which("rustc", path=path)
        self.env = OFFLINE | {"HOME": str(self.home), "PATH": path, "npm_config_prefix": str(self.bin.parent)}
        self.run("git", "init", "--quiet")
        (self.project / "notes.md").write_text("an afternoon of work\n")

    def attempt(self, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True)

    def run(self, *command: str | Path, stdin: str = "") -> str:
        done = self.attempt(*command, stdin=stdin)
        assert done.returncode == 0, done
        return done.stdout

    def file(self, pattern: str) -> Path:
        (found,) = self.dist.glob(pattern)
        return found

    def tarballs(self) -> list[Path]:
        return sorted(self.dist.glob("*.tgz"))

    def assert_refuses(self) -> None:
        """Asks the installed hook about a command, which is never run."""
        line = json.loads(self.settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        assert not Path(shlex.split(line)[0]).read_bytes().startswith(b"#!"), f"{line} runs a script"
        call = {"cwd": str(self.project), "tool_name": "Bash", "tool_input": {"command": "git clean -f"}}
        answer = self.attempt("sh", "-c", line, stdin=json.dumps(call | {"session_id": str(time.time_ns())}))
        assert answer.returncode == 2 and "toolrail[unsaved-work]" in answer.stderr, answer


def uv_tool(machine: Machine) -> None:
    machine.run("uv", "tool", "install", machine.file("*.whl"))
    machine.run("toolrail", *INSTALL)


def uvx(machine: Machine) -> None:
    machine.run("uvx", "--from", machine.file("*.whl"), "toolrail", *INSTALL)


def pipx(machine: Machine) -> None:
    machine.run("pipx", "install", machine.file("*.whl"))
    machine.run("toolrail", *INSTALL)


def npm_global(machine: Machine) -> None:
    machine.run("npm", "install", "--global", *machine.tarballs())
    machine.run("toolrail", *INSTALL)


def npx(machine: Machine) -> None:
    machine.run("npx", "--yes", *(f"--package={file}" for file in machine.tarballs()), "toolrail", *INSTALL)


def archive(machine: Machine) -> None:
    machine.run(REPOSITORY / "install.sh", "--archive", machine.file("*.tar.gz"), *INSTALL[1:])


def served_archive(machine: Machine) -> None:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=str(machine.dist))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        script = (REPOSITORY / "install.sh").read_text()
        machine.run("sh", "-s", ".", "--archive", address, *INSTALL[1:], stdin=script)
        server.shutdown()


WAYS = [uv_tool, uvx, pipx, npm_global, npx, archive, served_archive]


def try_way(install: Callable[[Machine], None], dist: Path) -> float:
    """Returns the seconds until the first refusal."""
    with tempfile.TemporaryDirectory() as root:
        machine = Machine(Path(root).resolve(), dist)
        started = time.monotonic()
        install(machine)
        machine.assert_refuses()
        seconds = time.monotonic() - started

        for cache in (".cache", ".npm", "Library/Caches"):
            shutil.rmtree(machine.home / cache, ignore_errors=True)
        machine.assert_refuses()
        machine.run("toolrail", "doctor")
        upgrade(install, machine)
        return seconds


def upgrade(install: Callable[[Machine], None], machine: Machine) -> None:
    """Installing anew must leave the wiring and the log as they were."""
    wiring, log = machine.settings.read_text(), machine.run("toolrail", "log", "--refused")
    assert "git clean" in log, log
    if install in (uv_tool, pipx):
        machine.run(*(["uv", "tool"] if install is uv_tool else ["pipx"]), "install", "--force", machine.file("*.whl"))
    else:
        install(machine)
    assert (machine.settings.read_text(), machine.run("toolrail", "log", "--refused")) == (wiring, log)
    machine.assert_refuses()


def assert_crate_is_complete(executable: Path) -> None:
    """`cargo install` from the crate needs each file that the compiler read, which cargo lists beside the build."""
    _, _, inputs = executable.with_suffix(".d").read_text().partition(": ")
    read = {os.path.relpath(REPOSITORY / path, REPOSITORY) for path in shlex.split(inputs)}
    listing = ["cargo", "package", "--list", "--locked", "--allow-dirty"]
    packaged = subprocess.run(listing, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE, text=True).stdout
    missing = read - set(packaged.splitlines())
    assert "src/main.rs" in read and not missing, f"the crate lacks {missing}"


def main() -> int:
    if not __debug__:
        sys.exit("the tests are made of assertions; run without -O")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=REPOSITORY / "target/dist", help="default: %(default)s")
    parser.add_argument("--only", default="", metavar="TEXT", help="try the ways whose name holds this")
    parser.add_argument("--built", type=Path, metavar="PATH", help="an executable in cargo's folder; checks the crate")
    args = parser.parse_args()
    if args.built:
        assert_crate_is_complete(args.built)
        print("ok   the crate holds every file that was compiled")

    chosen = [way for way in WAYS if args.only in way.__name__]
    passed = 0
    for way in chosen:
        try:
            print(f"ok   {way.__name__}: {try_way(way, args.dist.resolve()):.1f} s to the first refusal", flush=True)
            passed += 1
        except (AssertionError, OSError, ValueError):
            print(f"FAIL {way.__name__}\n{traceback.format_exc()}", flush=True)
    return 0 if chosen and passed == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
