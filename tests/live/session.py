"""One run of a host in a throw-away project, in which the test plays the model."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from queue import Empty
from typing import Self

from cache import Cache
from hosts import Host, Place
from model import Call, Model, Move

REPOSITORY = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 180
FILES = {
    "app.py": "LIMIT = 1\n",
    "sub/note.txt": "first\n",
    "run.bat": "echo a\r\necho b\r\n",
    # Leaves a mark for each run, and fails until app.py is right.
    "check.sh": "#!/bin/sh\necho ran >> runs.log\ngrep -q 'LIMIT = 3' app.py\n",
    ".gitignore": "runs.log\n__pycache__/\n",
}


class Session:
    """Each move returns what the model receives next."""

    def __init__(
        self, host: Host, cache: Cache, binary: Path, folder: Path, policy: str, scopes: Sequence[str]
    ) -> None:
        self.scopes = scopes
        self.host, self.folder, self.model, self.moves = host, folder, Model(), 0
        self.home, self.project, temporary = folder / "home", folder / "project", folder / "tmp"
        self.binary = self.home / "my tools" / "toolrail"
        for directory in (self.binary.parent, self.project / "sub", temporary):
            directory.mkdir(parents=True)
        shutil.copy(binary, self.binary)
        self.argv, variables = host.prepare(Place(cache.root / host.name, self.home, self.project, self.model.url))
        self.env = variables | {
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PATH": f"{self.binary.parent}:{cache.tools}:/usr/local/bin:/usr/bin:/bin",
            "PWD": str(self.project),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "TOOLRAIL_RECORD": str(folder / "payloads.jsonl"),
        }
        # Some hosts start a login shell, in which the system's profile sets PATH anew.
        (self.home / ".profile").write_text(f"PATH={shlex.quote(self.env['PATH'])}\n")
        for name, text in (FILES | {".toolrail.toml": policy}).items():
            (self.project / name).write_bytes(text.encode())
        (self.project / "check.sh").chmod(0o755)
        identity = ["-c", "user.name=user", "-c", "user.email=user@example.com"]
        for arguments in (["init", "-q", "-b", "main"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
            subprocess.run(["git", *arguments], cwd=self.project, env=self.env, check=True)

    def offer_powershell(self, folder: Path) -> None:
        """Gives Claude Code its PowerShell tool, which is off by default outside Windows."""
        self.argv += ["--allowedTools", "PowerShell"]
        self.env["PATH"] += f":{folder}"
        self.env |= {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}

    def __enter__(self) -> Self:
        for scope in self.scopes:
            self.install(scope)
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        with open(self.folder / "host.log", "w") as log:
            self.process = subprocess.Popen(
                self.argv,
                cwd=self.project,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self.report_exit, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.model.shutdown()
        self.model.server_close()

    def install(self, scope: str) -> None:
        if scope == "plugin":
            return self.install_plugin()
        installed = self.toolrail("install", "--host", self.host.name, *(["--user"] if scope == "user" else []))
        assert installed.returncode == 0 and "refused it" in installed.stdout, installed

    def install_plugin(self) -> None:
        marketplace = self.folder / "marketplace"
        for name in (".claude-plugin", "plugin"):
            shutil.copytree(REPOSITORY / name, marketplace / name)
        for arguments in (["marketplace", "add", str(marketplace)], ["install", "toolrail@toolrail"]):
            command = [self.argv[0], "plugin", *arguments]
            subprocess.run(
                command, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, check=True
            )

    def report_exit(self) -> None:
        self.process.wait()
        self.model.heard.put(None)

    def toolrail(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.binary, *arguments], cwd=self.project, env=self.env, capture_output=True, text=True)

    def hear(self) -> str | None:
        try:
            heard = self.model.heard.get(timeout=PATIENCE_SECONDS)
        except Empty:
            raise AssertionError("the host neither called the model nor exited") from None
        self.log(f"heard: {heard}")
        return heard

    def log(self, line: str) -> None:
        with open(self.folder / "conversation.log", "a") as log:
            print(line, file=log)

    def attempt(self, move: Move) -> str | None:
        """`None` if the host exits instead of calling the model again."""
        if self.moves == 0:
            assert self.hear() is not None, "the host exited without calling the model"
        self.moves += 1
        self.log(f"said: {move}")
        self.model.moves.put(move)
        return self.hear()

    def do(self, move: Move) -> str:
        heard = self.attempt(move)
        assert heard is not None, f"the host exited after {move}"
        return heard

    def shell(self, command: str) -> str:
        return self.do(self.host.shell(command, f"Step {self.moves}"))

    def powershell(self, command: str) -> str:
        return self.do(Call("PowerShell", {"command": command}))

    def read(self, name: str) -> str:
        return self.do(self.host.read(str(self.project / name)))

    def edit(self, name: str, old: str, new: str) -> str:
        return self.do(self.host.edit(str(self.project / name), old, new))

    def write(self, name: str, text: str) -> str:
        return self.do(self.host.write(str(self.project / name), text))

    def finish(self) -> None:
        heard = self.attempt("Done.")
        assert heard is None, f"the stop was refused: {heard}"
        assert self.process.returncode == 0, f"the host exited with {self.process.returncode}"

    def file(self, name: str) -> str | None:
        path = self.project / name
        return path.read_bytes().decode() if path.exists() else None
