"""A throw-away Windows machine under wine, with toolrail and a stand-in for Git for Windows on it."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

HERE = Path(__file__).parent
COMPILER = "x86_64-w64-mingw32-gcc"
HOME = PureWindowsPath(r"C:\users\me")
# The space is there to test the quoting of hook entries.
TOOLRAIL = PureWindowsPath(r"C:\Program Files\toolrail\toolrail.exe")
GIT = PureWindowsPath(r"C:\git\git.exe")
TIMEOUT_SECONDS = 300


class Machine:
    """Its files lie in a wine prefix, below `drive_c`."""

    def __init__(self, scratch: Path) -> None:
        self.drive = scratch / "prefix" / "drive_c"
        self.scratch = scratch
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "USER": HOME.name,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.drive.parent),
            "WINEPATH": str(GIT.parent),
            "WINEDEBUG": "-all",
            # Wine would offer to download .NET and a browser, and would add menu entries.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }

    def path(self, path: PureWindowsPath) -> Path:
        """Where a file of drive C: lies on Linux."""
        return self.drive.joinpath(*path.parts[1:])

    def run(
        self, *command: str | PureWindowsPath, cwd: PureWindowsPath, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Runs a Windows program."""
        return subprocess.run(
            ["wine", *map(str, command)],
            cwd=self.path(cwd),
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )

    def git(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs Linux's git. Full Windows paths in its arguments are translated, and nothing else is."""
        identity = ["-c", "user.name=user", "-c", "user.email=user@example.com"]
        command = ["git", *identity, *map(self._translate, arguments)]
        return subprocess.run(command, cwd=self.scratch, env=self.env, input=stdin, capture_output=True)

    def _translate(self, argument: str) -> str:
        return re.sub(r"\bC:[\\/].*", lambda it: str(self.path(PureWindowsPath(it[0]))), argument)

    def set_up(self, executable: Path) -> None:
        """Makes the prefix, and puts the programs in it."""
        self.drive.parent.mkdir()
        # Without a pipe, since the services that wine starts would hold it open.
        self.control("wineserver", "--persistent")
        self.control("wine", "wineboot", "--init")
        for folder in (self.drive / "relay", self.path(TOOLRAIL.parent), self.path(GIT.parent)):
            folder.mkdir()
        shutil.copy(executable, self.path(TOOLRAIL))
        subprocess.run([COMPILER, "-municode", "-o", self.path(GIT), HERE / "git.c"], check=True)
        random = self.drive / "windows/system32/bcryptprimitives.dll"
        if not random.exists():
            subprocess.run([COMPILER, "-shared", "-o", random, HERE / "random.c"], check=True)

    def control(self, *command: str) -> None:
        """Runs one of wine's own tools."""
        quiet = subprocess.DEVNULL
        subprocess.run(command, env=self.env, stdout=quiet, stderr=quiet, timeout=TIMEOUT_SECONDS)

    def answer_for_git(self, stop: threading.Event) -> None:
        """Serves the requests of git.exe until `stop` is set."""
        while not stop.wait(0.005):
            for request in (self.drive / "relay").glob("*.request"):
                arguments = request.read_bytes().decode("utf-16-le").split("\0")[:-1]
                request.unlink()
                done = self.git(*arguments, stdin=request.with_suffix(".in").read_bytes())
                request.with_suffix(".out").write_bytes(done.stdout)
                request.with_suffix(".err").write_bytes(done.stderr)
                request.with_suffix(".draft").write_bytes(bytes([done.returncode % 256]))
                request.with_suffix(".draft").rename(request.with_suffix(".code"))


@contextmanager
def running(scratch: Path, executable: Path) -> Iterator[Machine]:
    """A machine in the empty folder `scratch`. Its processes end with the block."""
    machine = Machine(scratch)
    stop = threading.Event()
    relay = threading.Thread(target=machine.answer_for_git, args=[stop])
    try:
        machine.set_up(executable)
        relay.start()
        yield machine
    finally:
        stop.set()
        machine.control("wineserver", "--kill")
        machine.control("wineserver", "--wait")
