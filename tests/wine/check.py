#!/usr/bin/env python3
"""Runs the Windows build under wine: it installs its hooks, refuses, keeps copies and undoes.

    tests/wine/check.py --bin "$(scripts/build-release.sh --profile dev x86_64-pc-windows-gnu)"

It needs wine and mingw-w64. Hooks are started by cmd, with the lines that `install` wrote. The commands in
their payloads are never run: the test makes their changes itself.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess

from machine import HOME, TOOLRAIL, Machine, running

COMMITTED = {"README.md": "# App\n", "src/tax.py": "RATE = 19\n", ".gitignore": ".env\n"}
UNSAVED = {
    "src/tax.py": "RATE = 7  # an afternoon of work\n",
    "notes/idées.md": "one\ntwo\n",
    ".env": "API_TOKEN=not-a-real-token\n",
}
DAY_SECONDS = 24 * 60 * 60


class Project:
    """A folder with the user's unsaved work in it, and toolrail's hooks for Claude Code."""

    def __init__(self, machine: Machine, name: str, *, has_git: bool = True) -> None:
        self.machine = machine
        self.root = HOME / name
        self.files = machine.path(self.root)
        self.calls = 0
        self.put_old(COMMITTED)
        if has_git:
            for command in ("init -b main", "add .", "commit -m start"):
                self.git(command)
        self.put_old(UNSAVED)
        self.toolrail("install", "--host", "claude-code")

    def put_old(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = self.files / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            os.utime(path, (time.time() - DAY_SECONDS,) * 2)

    def git(self, command: str) -> str:
        done = self.machine.git("-C", str(self.root), *command.split())
        assert done.returncode == 0, done
        return done.stdout.decode()

    def toolrail(self, *arguments: str) -> str:
        done = self.machine.run(TOOLRAIL, *arguments, cwd=self.root)
        assert done.returncode == 0, done
        return done.stdout

    def hook(self, event: str, **fields: object) -> CompletedProcess[str]:
        settings = json.loads((self.files / ".claude/settings.local.json").read_text())
        line = settings["hooks"][event][0]["hooks"][0]["command"]
        script = HOME / "hook.cmd"
        self.machine.path(script).write_text(f"@{line}\r\n@exit %errorlevel%\r\n")
        payload = {"session_id": "s1", "cwd": str(self.root), "hook_event_name": event, **fields}
        return self.machine.run("cmd", "/c", script, cwd=self.root, stdin=json.dumps(payload))

    def call(self, tool: str, effect: Callable[[], object], **arguments: str) -> str:
        """A call that must pass. Returns what the hooks said."""
        self.calls += 1
        fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"t{self.calls}"}
        before = self.hook("PreToolUse", **fields)
        assert before.returncode == 0, before
        effect()
        after = self.hook("PostToolUse", **fields, tool_response={"stdout": "", "stderr": ""})
        said = before.stdout + after.stdout
        assert after.returncode == 0, after
        assert "permissionDecision" not in said, said
        return said

    def refuses(self, rule: str, tool: str, **arguments: str) -> None:
        done = self.hook("PreToolUse", tool_name=tool, tool_input=arguments)
        assert done.returncode == 2, (arguments, done)
        assert done.stderr.startswith(f"toolrail[{rule}]"), (arguments, done)
        assert "systemMessage" not in done.stdout, (arguments, done)

    def assert_as_the_user_left_it(self) -> None:
        for name, text in (COMMITTED | UNSAVED).items():
            assert (self.files / name).read_text() == text, name


def installs_and_uninstalls(machine: Machine) -> None:
    project = Project(machine, "install")
    assert "toolrail[catastrophe]" in project.toolrail("doctor")
    assert ".claude" not in project.git("status --porcelain")
    project.toolrail("uninstall")
    assert not (project.files / ".claude/settings.local.json").exists()


def refuses_under_every_spelling(machine: Machine) -> None:
    project = Project(machine, "My App")
    project.put_old({".toolrail.toml": r"files.deny_write = ['vendor\', '*.lock']"})
    for command in [
        "rm -rf SRC",
        r'rm "C:\users\me\My App\notes\idées.md"',
        "rm -r '/c/Users/ME/my app/notes'",
        r"rm '\\?\C:\users\me\My App\src\'*.py",
        "git checkout -- src/tax.py",
        "git restore '/c/users/me/My App/src'",
        "git clean -fd notes",
        "find . -path './notes/*' -delete",
    ]:
        project.refuses("unsaved-work", "Bash", command=command)
    project.refuses("catastrophe", "Bash", command="rm -rf /c/Windows")
    project.refuses("catastrophe", "Bash", command='rm -rf "$USERPROFILE"')
    project.refuses("secret-file", "Read", file_path=str(project.root / ".ENV"))
    project.refuses("file-scope", "Write", file_path=str(project.root / "Vendor/a.go"), content="")
    project.refuses("self-protection", "Bash", command="rm .Claude/settings.local.json")
    project.refuses("self-protection", "Bash", command='rm -r "$LOCALAPPDATA/toolrail"')
    project.refuses("self-protection", "Bash", command=f"rm '{TOOLRAIL}'")


def passes_ordinary_work(machine: Machine) -> None:
    project = Project(machine, "ordinary")
    made = project.files / "src/made.py"
    said = project.call(
        "Write", lambda: made.write_text("x\n"), file_path=str(project.root / "src/made.py"), content="x\n"
    )
    said += project.call("Bash", made.unlink, command="rm SRC/Made.py")
    said += project.call("Bash", list, command='cd /c/users/me/ordinary && go build -o "$TEMP/a.exe"')
    said += project.call("Bash", list, command="echo " + "$(echo " * 60 + ")" * 60)
    assert not said, said


def undoes_what_a_script_destroyed(machine: Machine) -> None:
    project = Project(machine, "script")
    project.git("add src/tax.py")
    status = project.git("status --porcelain")

    def clean() -> None:
        project.git("reset --hard")
        shutil.rmtree(project.files / "notes")
        (project.files / "README.md").unlink()
        (project.files / ".env").unlink()

    said = project.call("Bash", clean, command="./clean.exe")
    assert "toolrail[lost-work]" in said and "notes/id" in said, said
    project.toolrail("undo")
    project.assert_as_the_user_left_it()
    assert project.git("status --porcelain") == status


def undoes_a_turn_without_git(machine: Machine) -> None:
    project = Project(machine, "plain", has_git=False)
    assert project.hook("UserPromptSubmit", prompt="Tidy up.").returncode == 0

    def tidy() -> None:
        (project.files / "README.md").write_text("generated\n")
        (project.files / "README.md").chmod(0o444)
        shutil.rmtree(project.files / "src")

    project.call("Bash", tidy, command="./tidy.exe")
    assert "src/tax.py" in project.toolrail("changes")
    project.toolrail("undo", "--turn")
    project.assert_as_the_user_left_it()


TESTS = [
    installs_and_uninstalls,
    refuses_under_every_spelling,
    passes_ordinary_work,
    undoes_what_a_script_destroyed,
    undoes_a_turn_without_git,
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="toolrail.exe")
    executable = parser.parse_args().bin
    failures = 0
    with tempfile.TemporaryDirectory() as scratch, running(Path(scratch).resolve(), executable) as machine:
        for test in TESTS:
            try:
                test(machine)
                print("ok    ", test.__name__, flush=True)
            except AssertionError:
                failures += 1
                print("FAILED", test.__name__, traceback.format_exc(), flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
