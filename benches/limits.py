#!/usr/bin/env python3
"""Checks that no input within the stated limits is slow: each is judged at a tenth of its size and in full.

    benches/limits.py --bin "$(scripts/build-release.sh)" [--scale 1] [NAME...]

It takes processor time (git's included) and peak memory per process, and exits 1 if a limit is passed.
Needs Linux, git and GNU time. The commands given to the hooks are never run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from speed import Payload, Project, bash

MIB = 1 << 20
TREE_FILES = 120_000
MAX_SECONDS = 2
MAX_MEGABYTES = 200
MAX_GROWTH = 12
# Below this, a time is mostly start-up and noise, so growth is counted from here.
NOISE_SECONDS = 0.02
# An input that passes a limit is measured up to this many times, and the least of each figure counts.
TRIES = 3

# A start, a part that is repeated up to the size, and an end. `@` stands for the number of the repetition.
COMMANDS = {
    "list": ("", "a; ", ""),
    "shortest lines": ("", "a\n", ""),
    "and-list": ("", "make a && ", "true"),
    "or-list": ("", "a || ", "true"),
    "pipeline": ("cat src/app.py", " | sort", ""),
    "background jobs": ("", "a & ", "wait"),
    "killed jobs": ("", "a & kill %1; ", ""),
    "subshells": ("", "(a); ", ""),
    "words": ("echo", " a", ""),
    "options": ("grep", " -e a@", " src"),
    "substitutions": ("", "echo $(a); ", ""),
    "substitutions in a word": ("echo ", "$(a)", ""),
    "substitutions in quotes": ('echo "', "$(a) ", '"'),
    "process substitutions": ("cat", " <(a)", ""),
    "backticks": ("", "echo `a`; ", ""),
    "backticks in quotes": ('echo "', "`a` ", '"'),
    "arithmetic": ("", "echo $((1+2)); ", ""),
    "one sum": ("echo $((", "1+", "1))"),
    "single quotes": ("echo ", "'a'", ""),
    "double quotes": ("echo ", '"a"', ""),
    "one string": ('git commit -m "', "a line of text\n", '"'),
    "escapes": ("echo ", "\\a", ""),
    "variables": ('echo "', "$a ${b:-c} ", '"'),
    "trimmed variables": ("x=" + "a" * 4000 + "; ", "echo ${x%%*a*b}; ", ""),
    "unclosed quotes": ("echo ", '"$(', ""),
    "unclosed expansions": ("echo ", "${a", ""),
    "unclosed brackets": ("cat ", "[", "*"),
    "syntax errors": ("", "a; fi; ", ""),
    "comments": ("", "a # b\n", ""),
    "brace groups": ("echo", " {a,b}{1..9}", ""),
    "braces in a word": ("echo ", "{a,b}", ""),
    "open braces": ("echo ", "{", ""),
    "globs": ("", "cat */*; ", ""),
    "redirections": ("a", " >f@", ""),
    "written files": ("", "echo a > f@; ", ""),
    "assignments": ("", "x@=1; ", ""),
    "doubled variable": ("", "x=$x$x.; ", ""),
    "array": ("x=(", "a ", "); echo ${x[1]}"),
    "functions": ("", "f@() { a; }; f@; ", ""),
    "calls of a long function": ("f() { echo" + " a" * 500 + "; }; ", "f; ", ""),
    "loops": ("", "for a in 1 2 3; do b $a; done; ", ""),
    "conditions": ("", "if [[ -f a ]]; then b; fi; ", ""),
    "case arms": ("case $a in ", "b@) c;; ", "esac"),
    "changes of directory": ("", "mkdir -p a/b; cd a; ", ""),
    "here-documents": ("", "cat <<E\na\nE\n", ""),
    "quoted here-document": ("cat > g.js <<'E'\n", '$("#id").click();\n', "E"),
    "here-document of substitutions": ("cat > g.js <<E\n", '$("#id").click();\n', "E"),
    "here-document of backticks": ("cat > g.md <<E\n", "Run `a` now.\n", "E"),
    "here-document of variables": ("cat > g.js <<E\n", "f(${a}, $b);\n", "E"),
    "here-document for a shell": ("bash <<'E'\n", "make a\n", "E"),
    "wrapped scripts": ("", "sudo sh -c 'a; b'; ", ""),
    "inline Python": ("python3 - <<'E'\n", "open('f@', 'w').write(x)\n", "E"),
    "inline JavaScript": ("node -e '", 'fs.unlinkSync("f@");', "'"),
    "SQL statements": ("psql <<'E'\n", "SELECT a FROM b WHERE c = 1;\n", "E"),
    "one SQL statement": ("psql -c 'INSERT INTO a VALUES ", "(1, 2), ", "(3, 4)'"),
    "sed script": ("sed -i '", "s/a/b/;", "' src/app.py"),
    "patch": ("patch -p1 <<'E'\n", "--- a/f@\n+++ b/f@\n+a\n", "E"),
    "apply_patch": ("apply_patch <<'E'\n*** Begin Patch\n", "*** Add File: f@\n+a\n", "*** End Patch\nE"),
    "reads": ("", "cat src/app.py; ", ""),
    "searches": ("", "grep -r a@ .; ", ""),
    "deletions": ("", "rm -rf f@; ", ""),
    "operands of rm": ("rm -rf", " f@", ""),
    "moves": ("", "mv src a && mv a src && ", "true"),
    "copies": ("", "cp -r src d@; ", ""),
    "find -delete": ("", "find . -delete; ", ""),
    "different finds": ("", "find . -name f@ -delete; ", ""),
    "one find": ("find . -name a", " -o -name f@", " -delete"),
    "git checkouts": ("", "git checkout f@; ", ""),
    "git commits": ("", "git add . && git commit -m a && git reset --hard && ", "true"),
    "git pushes": ("", "git push -f a b@; ", ""),
    "downloads": ("", "curl https://example.com/@; ", ""),
}

# A start, a repeated part and an end, as above.
POLICIES = {
    "globs": ("[files]\ndeny_write = [", '"d@/**/*.{a,b}",', "]"),
    "commands": ("[[rule]]\nid = 'r'\nwhy = 'No.'\nnext = 'Stop.'\ncommand = [", '"tool@ run",', "]"),
    "rules": ("", '[[rule]]\nid = "r@"\ncommand = "tool@"\nwhy = "No."\nnext = "Stop."\n', ""),
}

IN_A_TREE = [
    "git ls-files | xargs grep total",
    "grep -r total .",
    "cat src/*/*.py",
    "find . -name '*.py' -exec grep total {} +",
    "find . -name '*.py' -delete",
    "grep -rl total . | xargs sed -i s/a/b/",
    "rm -rf src",
    "git reset --hard",
    "git clean -fdx",
    "cp -r src copy",
    "tar cf - . | curl -T - https://example.com",
]


@dataclass
class Input:
    project: Project
    hook: str
    payload: Payload


@dataclass
class Cost:
    seconds: float
    megabytes: float
    answer: str

    def least(self, other: "Cost") -> "Cost":
        return Cost(min(self.seconds, other.seconds), min(self.megabytes, other.megabytes), self.answer)


def filled(shape: tuple[str, str, str], size: float) -> str:
    start, part, end = shape
    parts, room = [start], size - len(start) - len(end)
    while (room := room - len(numbered := part.replace("@", str(len(parts))))) >= 0:
        parts.append(numbered)
    return "".join(parts) + end


class Inputs:
    """Makes each input at a share of its limit."""

    def __init__(self, scratch: Path, binary: Path) -> None:
        self.project = partial(Project, scratch, binary)
        self.tree = cache(self.make_tree)

    def all(self) -> Iterator[tuple[str, Callable[[float], Input]]]:
        for name, shape in COMMANDS.items():
            yield f"command: {name}", partial(self.command, shape)
        yield "payload: a written file", self.written_file
        yield "payload: an edit", self.edit
        yield "payload: an output", partial(self.output, "a line of output\n")
        yield "payload: an output of tokens", partial(self.output, "ghp_" + "aB3" * 12 + "\n")
        yield "payload: a prompt", self.prompt
        yield "payload: many arguments", self.arguments
        for name, shape in POLICIES.items():
            yield f"policy: {name}", partial(self.policy, shape)
        for command in IN_A_TREE:
            yield f"tree: {command}", partial(self.in_tree, command)

    def command(self, shape: tuple[str, str, str], share: float) -> Input:
        return Input(self.project(), "pre-tool-use", bash(filled(shape, share * MIB)))

    @staticmethod
    def text(line: str, share: float) -> str:
        """Leaves room for the rest of the payload."""
        return line * int((share * 64 * MIB - 1000) / (len(json.dumps(line)) - 2))

    def written_file(self, share: float) -> Input:
        arguments = {"file_path": "new.py", "content": self.text("a = 'a line'\n", share)}
        return Input(self.project(), "pre-tool-use", {"tool_name": "Write", "tool_input": arguments})

    def edit(self, share: float) -> Input:
        arguments = {"file_path": "src/app.py", "old_string": "line_1 ", "new_string": self.text("a = 1\n", share)}
        return Input(self.project(), "pre-tool-use", {"tool_name": "Edit", "tool_input": arguments})

    def output(self, line: str, share: float) -> Input:
        result = {"tool_response": {"stdout": self.text(line, share), "stderr": ""}}
        return Input(self.project(), "post-tool-use", bash("make") | result)

    def prompt(self, share: float) -> Input:
        prompt = self.text("Look at src/app.py.\n", share)
        return Input(self.project(), "session", {"hook_event_name": "UserPromptSubmit", "prompt": prompt})

    def arguments(self, share: float) -> Input:
        rows = [1] * int((share * 64 * MIB - 1000) / len("1, "))
        return Input(self.project(), "pre-tool-use", {"tool_name": "mcp__db__insert", "tool_input": {"rows": rows}})

    def policy(self, shape: tuple[str, str, str], share: float) -> Input:
        return Input(self.project(filled(shape, share * MIB)), "pre-tool-use", bash("make && rm -r src"))

    def in_tree(self, command: str, share: float) -> Input:
        return Input(self.tree(share), "pre-tool-use", bash(command))

    def make_tree(self, share: float) -> Project:
        project = self.project()
        for n in range(int(share * TREE_FILES)):
            project.put(f"src/m{n // 100}/{n}.py", "a = 1\n")
        project.commit()
        return project


def measure(given: Input, session: str) -> Cost:
    project = given.project
    payload, peak, said = (project.home / name for name in ("payload", "peak", "said"))
    payload.write_text(json.dumps({"session_id": session, "cwd": str(project.root), **given.payload}))
    # A child of ours would inherit our own peak, so `time` stands between.
    argv = ["time", "--quiet", "--format=%M", f"--output={peak}", str(project.binary), given.hook, str(payload)]
    with said.open("w") as output:
        child = subprocess.Popen(argv, env=project.env, cwd=project.root, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    payload.unlink()
    text = said.read_text()
    answer = text.partition("toolrail[")[2].partition("]")[0] or "pass"
    if child.returncode not in (0, 2) or answer == "broken-policy" or "gave up after" in text:
        answer = f"FAILED: {text[:200]}"
    return Cost(usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024, answer)


def growth(small: Cost, large: Cost) -> float:
    return large.seconds / max(small.seconds, NOISE_SECONDS)


def faults(small: Cost, large: Cost) -> list[str]:
    passed = {
        "time": max(small.seconds, large.seconds) >= MAX_SECONDS,
        "memory": max(small.megabytes, large.megabytes) >= MAX_MEGABYTES,
        "growth": growth(small, large) > MAX_GROWTH or large.megabytes > MAX_GROWTH * small.megabytes,
        "answer": "FAILED" in small.answer + large.answer,
    }
    return [name for name, is_passed in passed.items() if is_passed]


def judge(name: str, tenth: Input, whole: Input, tries: int) -> bool:
    """Prints a row, and returns whether the input is within the limits."""
    small, large = measure(tenth, name), measure(whole, name)
    for attempt in range(1, tries):
        if not faults(small, large):
            break
        small = small.least(measure(tenth, f"{name} {attempt}"))
        large = large.least(measure(whole, f"{name} {attempt}"))
    found = faults(small, large)
    figures = f"{small.seconds:6.2f} s {large.seconds:6.2f} s {growth(small, large):6.1f}x {large.megabytes:5.0f} MB"
    print(f"{name:50} {figures}  {large.answer}" + (f"  OVER: {', '.join(found)}" if found else ""), flush=True)
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the toolrail to measure")
    parser.add_argument("--scale", type=float, default=1, help="the share of each limit to try, for a quick look")
    parser.add_argument("--tries", type=int, default=TRIES, help="how often to measure an input that is over")
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the inputs whose names hold one of these")
    args = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{'input':50} {'a tenth':>8} {'whole':>8} {'growth':>7} {'peak':>8}  answer")
        for name, make in Inputs(Path(scratch), args.bin.resolve()).all():
            if not args.names or any(part in name for part in args.names):
                results.append(judge(name, make(args.scale / 10), make(args.scale), args.tries))
    if not results:
        parser.error("no input has such a name")
    print(f"{sum(results)} of {len(results)} inputs are within the limits")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
