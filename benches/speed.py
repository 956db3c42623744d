#!/usr/bin/env python3
"""Whole-process cost of the hooks. Figures that are compared are measured in turn, within one run.

    benches/speed.py --bin "$(scripts/build-release.sh)" [--runs 300] [PART...]

Needs Linux, git, rustc and GNU time. The commands given to the hooks are never run.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

HERE = Path(__file__).resolve().parent
READ_ONLY_COMMANDS = [
    "git status --short # {n}",
    "cd src && grep -rn 'total{n}' . | head -20",
    "ls -la && wc -l src/app.py # {n}",
    "cat src/app.py # {n}",
]
SOURCE = "".join(f"line_{n} = {n}\n" for n in range(300))
LONG_SOURCE = "".join(f"    value_{n} = compute(items[{n}], scale=2)\n" for n in range(2_000))
CONTENT_PATTERNS = [
    r"\bprint\(",
    r"\bbreakpoint\(\)",
    r"#\s*type:\s*ignore",
    r"(?i)\b(todo|fixme)\b",
    r"^\s*from \S+ import \*",
    r"\s+$",
    r"https?://localhost:\d+",
    r"\bos\.(system|popen)\(",
    r"except.*:\n\s*pass$",
]
CONTENT_POLICY = "[[rule]]\nid = 'licence'\nremoves = 'SPDX-License'\n" + "".join(
    f"[[rule]]\nid = 'rule-{n}'\nwrite = 'src/**/*.py'\nadds = '{pattern}'\nwhy = 'We do not write this.'\n"
    for n, pattern in enumerate(CONTENT_PATTERNS)
)
SESSION_START = {"hook_event_name": "SessionStart", "source": "resume"}

Payload = Mapping[str, object]


class Project:
    """A throw-away repository with a home of its own."""

    def __init__(self, scratch: Path, binary: Path, policy: str = "") -> None:
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self.root, self.binary = self.home / "app", binary
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.put("src/app.py", SOURCE)
        self.put(".gitignore", "node_modules/\n")
        if policy:
            self.put(".toolrail.toml", policy)
        self.git("init", "-q")
        self.commit()

    def put(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def add_modules(self, numbers: range) -> None:
        for n in numbers:
            self.put(f"src/m{n // 100}/{n}.py", f"{n}\n")

    def git(self, *args: str) -> None:
        identity = ["-c", "user.name=user", "-c", "user.email=user@example.com", "-c", "gc.auto=0"]
        subprocess.run(["git", *identity, *args], cwd=self.root, env=self.env, check=True)

    def commit(self) -> None:
        self.git("add", ".")
        self.git("commit", "-qm", "start")

    def time(self, argv: list[str], payload: Payload, expect: int = 0) -> float:
        """Milliseconds from spawn to exit."""
        with tempfile.TemporaryFile(dir=self.home) as file:
            file.write(json.dumps({"session_id": "s", "cwd": str(self.root), **payload}).encode())
            file.seek(0)
            actions = [
                (os.POSIX_SPAWN_DUP2, file.fileno(), 0),
                *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)),
            ]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawnp(argv[0], argv, self.env, file_actions=actions), 0)
            elapsed = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) != expect:
            raise SystemExit(f"{argv} ended with wait status {status}")
        return elapsed * 1000

    def hook(self, name: str, payload: Payload, expect: int = 0) -> float:
        return self.time([str(self.binary), name], payload, expect)

    def time_git_status(self) -> float:
        return self.time(["git", "-C", str(self.root), "--no-optional-locks", "status", "--porcelain", "-uall"], {})

    def peak_megabytes(self, name: str, payload: Payload) -> float:
        log = self.home / "peak"
        self.time(["time", "--format=%M", f"--output={log}", str(self.binary), name], payload)
        return int(log.read_text()) / 1024

    def command(self, text: str, n: int, output: str) -> tuple[float, float]:
        """The time of the hook before a shell command, and of the one after it."""
        payload = bash(text) | {"tool_use_id": text, "prompt_id": f"p{n // 100}"}
        result = {"tool_response": {"stdout": output, "stderr": ""}}
        return self.hook("pre-tool-use", payload), self.hook("post-tool-use", payload | result)

    def call(self, n: int, output: str = "result\n" * 40) -> tuple[float, float]:
        return self.command(READ_ONLY_COMMANDS[n % len(READ_ONLY_COMMANDS)].format(n=n), n, output)

    def opaque_call(self, n: int) -> tuple[float, float]:
        return self.command(f"python -m pytest -k case{n} 2>&1 | tail -5", n, "passed\n")

    def edit(self, n: int, old: str = "line_299 =") -> tuple[float, float]:
        file, new = self.root / "src/app.py", f"{old} {n} +"
        self.command(f"cat src/app.py # before edit {n}", n, file.read_text())
        change = {"file_path": str(file), "old_string": old, "new_string": new}
        payload = {"tool_name": "Edit", "tool_input": change, "tool_use_id": f"e{n}", "prompt_id": f"p{n // 100}"}
        before = self.hook("pre-tool-use", payload)
        file.write_text(file.read_text().replace(old, new))
        return before, self.hook("post-tool-use", payload | {"tool_response": {"filePath": str(file)}})


def bash(command: str) -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def powershell(command: str) -> dict[str, object]:
    return {"tool_name": "PowerShell", "tool_input": {"command": command}}


class Bench:
    def __init__(self, scratch: Path, binary: Path, runs: int, baseline: Path | None) -> None:
        self.scratch, self.runs = scratch, runs
        self.baseline = Path(shutil.copy(baseline, scratch / "baseline")) if baseline else None
        self.floor = self.build_floor("floor", "-Ctarget-feature=+crt-static")
        self.binary = Path(shutil.copy(binary, scratch / "toolrail"))

    def build_floor(self, name: str, *more_flags: str) -> str:
        flags = ["-Copt-level=3", "-Cpanic=abort", "-Cstrip=symbols", *more_flags]
        subprocess.run(["rustc", *flags, HERE / "floor.rs", "-o", self.scratch / "built"], check=True)
        # A copy, because a file fresh from the linker starts more slowly.
        return str(shutil.copy(self.scratch / "built", self.scratch / name))

    def project(self, policy: str = "") -> Project:
        return Project(self.scratch, self.binary, policy)

    def compare(self, lap: Callable[[int], dict[str, float]], runs: int = 0) -> None:
        """Prints each median, and its ratio to the first."""
        laps = [lap(n) for n in range((runs or self.runs) + 2)][2:]
        medians = {name: median(lap[name] for lap in laps) for name in laps[0]}
        base = next(iter(medians.values()))
        for name, value in medians.items():
            print(f"  {name:44} {value:8.2f} ms {value / base:7.2f}x")

    def each_kind_of_call(self, project: Project, runs: int) -> None:
        def lap(n: int) -> dict[str, float]:
            times = {"floor": project.time([self.floor], bash("ls")), "git status": project.time_git_status()}
            times["read-only command, pre"], times["read-only command, post"] = project.call(n)
            times["edit, pre"], times["edit, post"] = project.edit(n)
            times["opaque command, pre"], times["opaque command, post"] = project.opaque_call(n)
            return times

        self.compare(lap, runs)

    def hooks(self) -> None:
        self.each_kind_of_call(self.project(), self.runs)

    def turns(self) -> None:
        plain, strict = self.project(), self.project((HERE / "large-policy.toml").read_text())

        def lap(n: int) -> dict[str, float]:
            times = {"floor": plain.time([self.floor], bash("ls"))}
            times["pre, 50 globs and 10 rules"], times["post, 50 globs and 10 rules"] = strict.call(n)
            times["session"] = plain.hook("session", SESSION_START)
            times["stop"] = plain.hook("stop", {})
            return times

        self.compare(lap)

    def content(self) -> None:
        plain, strict = self.project(), self.project(CONTENT_POLICY)
        for project in (plain, strict):
            project.put("src/app.py", LONG_SOURCE)
            project.commit()
        print("  a file of 2,000 lines; the limit for an edit under ten rules is 4.5x")

        def lap(n: int) -> dict[str, float]:
            times = {"floor": plain.time([self.floor], bash("ls"))}
            for name, project in (("no policy", plain), ("ten content rules", strict)):
                old = f"value_{n % 1_000 + 500} ="
                times[f"read-only command, pre, {name}"] = project.call(n)[0]
                times[f"edit, pre, {name}"], times[f"edit, post, {name}"] = project.edit(n, old)
            return times

        self.compare(lap)

    def powershell(self) -> None:
        project = self.project()
        if self.baseline:
            projects = {"Bash, baseline": Project(self.scratch, self.baseline), "Bash": project}
            self.compare(lambda n: {f"{name}, pre": it.call(n)[0] for name, it in projects.items()})
        else:
            print("  give --baseline to see what the grammars cost a Bash call")

        def lap(n: int) -> dict[str, float]:
            calls = {
                "Bash, a read": bash(f"cat src/app.py | head -{n + 1}"),
                "PowerShell, the same read": powershell(f"Get-Content src\\app.py | Select-Object -First {n + 1}"),
                "PowerShell, a filtered listing": powershell(f"gci -r | ? {{ $_.Length -gt {n} }} | % {{ $_.Name }}"),
                "PowerShell, a script of 100 lines": powershell(f"if (Test-Path a{n}) {{ Write-Host $_ }}\n" * 100),
            }
            return {name: project.hook("pre-tool-use", call) for name, call in calls.items()}

        self.compare(lap)

    def linking(self) -> None:
        project = self.project()
        floors = {"floor": self.floor, "floor, linked dynamically": self.build_floor("dynamic")}
        self.compare(lambda _: {name: project.time([floor], bash("ls")) for name, floor in floors.items()})

    def tree(self) -> None:
        project = self.project()
        project.add_modules(range(50_000))
        project.commit()
        print("  50,000 files")
        self.each_kind_of_call(project, self.runs // 10)
        project.add_modules(range(50_000, 120_000))
        project.commit()
        project.put("src/app.py", "the user's work\n")
        new_session = {"session_id": "new"}
        peak = max(
            project.peak_megabytes("session", SESSION_START | new_session),
            project.peak_megabytes("pre-tool-use", bash("make") | new_session),
            project.peak_megabytes("post-tool-use", bash("make") | new_session),
            project.peak_megabytes("stop", new_session),
        )
        print(f"  120,000 files: a peak of {peak:.1f} MB, in the hook or in its git")

    def scripts(self) -> None:
        project = self.project()
        tasks = {f"task{n}": "rm -rf dist && tsc -p . && vitest run" for n in range(50)}
        project.put("package.json", json.dumps({"scripts": tasks}))
        project.put("build.sh", '#!/bin/sh\nif [ -n "$CI" ]; then tsc -p . | tee build.log; fi\n' * 150)

        def before(command: str) -> float:
            elapsed = project.hook("pre-tool-use", bash(command))
            project.hook("post-tool-use", bash(command))
            return elapsed

        self.compare(
            lambda n: {
                "an unknown program, pre": before(f"tool {n}"),
                "npm run, a script that deletes dist": before(f"npm run task1 -- {n}"),
                "a shell script of 9 kB": before(f"./build.sh {n}"),
            }
        )

    def checkpoint(self) -> None:
        def lap(n: int) -> dict[str, float]:
            project = self.project()
            for number in range(1_000):
                project.put(f"drafts/{number}.py", f"# {number}\n{SOURCE}")
            copy = ["cp", "-r", str(project.root / "drafts"), str(project.home / "copy")]
            return {
                "cp -r, 1,000 files of 4 kB": project.time(copy, {}),
                "their first checkpoint": project.hook("session", SESSION_START),
                "the next opaque command, pre": project.opaque_call(n)[0],
            }

        self.compare(lap, 5)

    def store(self) -> None:
        project = self.project()
        for n in range(250):
            project.call(n)
            project.edit(n)
            project.opaque_call(n)
        state = next(project.home.rglob("state.db")).parent
        size = sum(file.stat().st_size for file in state.rglob("*") if file.is_file())
        print(f"  1,000 calls, 250 of them edits of a file of 4 kB: {size / 1e6:.1f} MB")

    def payload(self) -> None:
        project, text = self.project(), SOURCE * (1_000_000 // len(SOURCE))

        def lap(n: int) -> dict[str, float]:
            write = {"tool_name": "Write", "tool_input": {"file_path": f"new{n}.py", "content": text}}
            return {
                "floor, 1 MB": project.time([self.floor], write),
                "pre, writing 1 MB": project.hook("pre-tool-use", write),
                "post, 1 MB of output": project.call(n, text)[1],
            }

        self.compare(lap, self.runs // 5)

    def state(self) -> None:
        young, old = self.project(), self.project()
        for n in range(10_000):
            old.call(n)
        with sqlite3.connect(next(old.home.rglob("state.db"))) as database:
            columns = [row[1] for row in database.execute("PRAGMA table_info(journal)")][1:]
            copied = ", ".join("session || id" if name == "session" else name for name in columns)
            for _ in range(99):
                database.execute(f"INSERT INTO journal SELECT NULL, {copied} FROM journal WHERE id <= 10000")
        database.close()

        def lap(n: int) -> dict[str, float]:
            return {
                "pre and post, empty state": sum(young.call(n)),
                "a million calls, 10,000 in the session": sum(old.call(10_000 + n)),
            }

        self.compare(lap)

    def parallel(self) -> None:
        project = self.project()
        project.call(0)

        def agent(number: int) -> list[float]:
            calls = (bash(f"ls {n}") | {"agent_id": f"a{number}"} for n in range(50))
            return [project.hook("pre-tool-use", call) for call in calls]

        with ThreadPoolExecutor(32) as pool:
            times = [value for values in pool.map(agent, range(32)) for value in values]
        print(f"  32 hooks at once: p50 {median(times):.1f} ms, p99 {quantiles(times, n=100)[-1]:.1f} ms")

    def memory(self) -> None:
        project = self.project()
        peaks = [
            project.peak_megabytes(hook, bash(command.format(n=0)))
            for command in [*READ_ONLY_COMMANDS, "make"]
            for hook in ("pre-tool-use", "post-tool-use")
        ]
        print(f"  peak on ordinary calls: {max(peaks):.1f} MB")

    def growth(self) -> None:
        project = self.project()
        for count in (2_000, 20_000):
            for n in range(count):
                project.put(f"d{count}/{n}.txt", "")
        self.compare(
            lambda n: {
                "git status, 22,000 untracked files": project.time_git_status(),
                "an opaque command among them, pre": project.opaque_call(n)[0],
            },
            9,
        )
        project.commit()
        project.opaque_call(0)
        shapes: dict[str, Callable[[int], str]] = {
            "commands": lambda count: "make a && echo b; " * count,
            "brace groups": lambda count: "echo" + " {a,b}{1..3}" * count,
            "files in a glob": lambda count: f"wc -l d{count}/*.txt",
        }
        for name, shape in shapes.items():

            def lap(n: int, name: str = name, shape: Callable[[int], str] = shape) -> dict[str, float]:
                calls = {count: bash(f"{shape(count)} # {n}") for count in (2_000, 20_000)}
                return {f"{count:,} {name}": project.hook("pre-tool-use", it) for count, it in calls.items()}

            self.compare(lap, 9)

    def loss(self) -> None:
        project = self.project()
        for n in range(100_000):
            project.put(f"node_modules/p{n // 100}/{n}.js", "")
        self.compare(
            lambda n: {
                "floor": project.time([self.floor], {}),
                "rm -rf node_modules, 100,000 files": project.hook("pre-tool-use", bash(f"rm -rf node_modules # {n}")),
            },
            20,
        )
        project.add_modules(range(50_000))
        project.commit()
        project.put("src/app.py", "the user's work\n")
        self.compare(
            lambda n: {
                "git status, 50,000 files": project.time_git_status(),
                "git reset --hard, refused": project.hook("pre-tool-use", bash(f"git reset --hard # {n}"), expect=2),
            },
            20,
        )


def main() -> None:
    parts = [
        "hooks",
        "turns",
        "content",
        "powershell",
        "linking",
        "tree",
        "scripts",
        "checkpoint",
        "store",
        "payload",
        "state",
        "parallel",
        "memory",
        "growth",
        "loss",
    ]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the toolrail to measure")
    parser.add_argument("--baseline", type=Path, help="for `powershell`: a toolrail from before it read PowerShell")
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), args.bin, args.runs, args.baseline)
        for part in args.parts or parts:
            print(part, flush=True)
            getattr(bench, part)()


if __name__ == "__main__":
    main()
