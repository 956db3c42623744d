#!/usr/bin/env python3
"""Writes scripts/hot-code.ld, which has the linker put the functions that hooks run next to each other.

    benches/hot_code.py --bin "$(CARGO_PROFILE_RELEASE_STRIP=false scripts/build-release.sh)"

A hook runs a fifth of the executable's code, once. The kernel maps code 64 kB at a time, so scattered
functions cost far more page faults. The list only affects speed, and an outdated one does no harm: write it
anew when `speed.py hooks` has slowed down. Needs Linux, git and valgrind.
"""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from speed import HERE, READ_ONLY_COMMANDS, SESSION_START, SOURCE, Payload, Project

LINKER_SCRIPT = HERE.parent / "scripts/hot-code.ld"
EVENTS = {"pre-tool-use": "PreToolUse", "post-tool-use": "PostToolUse", "stop": "Stop"}


class ProfiledProject(Project):
    """Notes the name of every function that its hooks run."""

    def __init__(self, scratch: Path, binary: Path, policy: str = "") -> None:
        super().__init__(scratch, binary, policy)
        self.functions: set[str] = set()
        self.put("notes/ideas.md", "the user's work\n")
        self.put(".env", "PORT=3000\n")
        self.hook("session", SESSION_START)
        self.functions.clear()

    def hook(self, name: str, payload: Payload, expect: int = 0) -> float:
        profile = self.home / "profile"
        options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
        as_from_claude_code = {
            "hook_event_name": EVENTS.get(name),
            "transcript_path": str(self.home / "transcript.jsonl"),
            "permission_mode": "default",
        }
        elapsed = self.time(["valgrind", *options, str(self.binary), name], {**as_from_claude_code, **payload}, expect)
        self.functions.update(re.findall(r"^fn=([\w.$]+)(?:'\d+)?$", profile.read_text(), re.MULTILINE))
        return elapsed


def read(project: ProfiledProject) -> None:
    for n in range(len(READ_ONLY_COMMANDS)):
        project.call(n)
    file = str(project.root / "src/app.py")
    call = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_use_id": "read"}
    shown = {"filePath": file, "content": SOURCE, "startLine": 1, "numLines": 300, "totalLines": 300}
    project.hook("pre-tool-use", call)
    project.hook("post-tool-use", call | {"tool_response": {"type": "text", "file": shown}})


def edit(project: ProfiledProject) -> None:
    for n in range(3):
        project.edit(n)


def run_tests(project: ProfiledProject) -> None:
    for n in range(2):
        project.edit(n)
        project.opaque_call(n)


def take_turn(project: ProfiledProject) -> None:
    project.hook("session", {"hook_event_name": "UserPromptSubmit", "prompt": "Fix the bug in src/app.py."})
    project.hook("stop", {"last_assistant_message": "It is fixed."})


def without_hashes(symbol: str) -> str:
    """A pattern for the symbol that also fits after a change of the compiler or of a dependency."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]{8,12}_", "Cs*_", symbol)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="a release build with its symbols")
    binary = parser.parse_args().bin.resolve()
    # The commonest comes first, and each adds only what those before it lack.
    workloads: list[tuple[str, Callable[[ProfiledProject], None], str]] = [
        ("Reading", read, ""),
        ("Editing", edit, ""),
        ("Running a program", run_tests, ""),
        ("A prompt and a stop", take_turn, ""),
        ("Editing under a policy", edit, (HERE / "large-policy.toml").read_text()),
    ]
    lines = ["/* Written by benches/hot_code.py, which says what it is for. */", "SECTIONS { .text.hot : {"]
    listed: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        for title, play, policy in workloads:
            project = ProfiledProject(Path(scratch), binary, policy)
            play(project)
            if not any("toolrail" in name for name in project.functions):
                raise SystemExit(f"{binary} has no symbols")
            patterns = set(map(without_hashes, project.functions)) - listed
            listed |= patterns
            lines += [f"/* {title} */", *(f"*(.text*.{pattern})" for pattern in sorted(patterns))]
    LINKER_SCRIPT.write_text("\n".join([*lines, "} } INSERT BEFORE .text;", ""]))


if __name__ == "__main__":
    main()
