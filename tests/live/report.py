#!/usr/bin/env python3
"""Test the page that `toolrail report` writes, in headless Chromium.

Needs Chromium, on PATH or named by CHROMIUM. Playwright is installed into a cache folder if it is missing.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from run import build
from session import REPOSITORY

if TYPE_CHECKING:
    from playwright.sync_api import Page

MARKUP = "</script><img src=x onerror=\"document.title='taken'\"><!--"
MARKUP_NAME = "<img src=x onerror=\"document.title='taken'\">.txt"
CONTENT = "what only the file holds"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def restart_with_playwright() -> None:
    pins = (REPOSITORY / ".ci/requirements.txt").read_text().split()
    venv = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolrail-live/playwright"
    python = str(venv / "bin/python")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    wanted = [pin for pin in pins if pin.startswith("playwright")]
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted], check=True)
    os.execv(python, [python, "-B", *sys.argv])


def session(name: str, commands: list[str]) -> list[dict[str, object]]:
    call = {"session_id": name, "tool_name": "Bash"}
    return [call | {"tool_input": {"command": command}} for command in commands]


def write_page(binary: Path, folder: Path) -> Path:
    payloads = session("looping", ["ls", *["make test"] * 5]) + session(MARKUP, [f"cat .env # {MARKUP}", "pwd"])
    for number in range(120):
        payloads += session(f"quiet-{number}", ["git status"])
    (folder / ".env").write_text("DB_PASSWORD=swordfish\n")
    (folder / "payloads.jsonl").write_text("\n".join(map(json.dumps, payloads)))
    subprocess.run([binary, "report", "payloads.jsonl"], cwd=folder, env={"HOME": str(folder)}, check=True)
    return folder / "toolrail-report.html"


def write_page_with_changes(binary: Path, folder: Path) -> Path:
    """Plays two turns through the hooks. Their commands never run: this function makes the changes."""
    project = folder / "project"
    project.mkdir()
    env = {"HOME": str(folder), "PATH": os.environ["PATH"]}
    subprocess.run(["git", "init", "-q"], cwd=project, env=env, check=True)
    (project / "ideas.md").write_text(f"{CONTENT}\n")
    (project / "old.py").write_text("OLD = 1\n")

    def hook(subcommand: str, event: str, **fields: object) -> None:
        payload = json.dumps({"session_id": "working", "cwd": str(project), "hook_event_name": event} | fields)
        subprocess.run([binary, subcommand], input=payload.encode(), env=env, check=True, capture_output=True)

    @contextlib.contextmanager
    def turn(command: str) -> Iterator[None]:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        hook("session", "UserPromptSubmit", prompt="Go on.")
        hook("pre-tool-use", "PreToolUse", **call)
        yield
        hook("post-tool-use", "PostToolUse", **call, tool_response={"stdout": ""})

    with turn("acme generate"):
        (project / MARKUP_NAME).write_text(f"{CONTENT} too\n")
        (project / "old.py").rename(project / "new.py")
    with turn("acme reset"):
        (project / "ideas.md").unlink()
    subprocess.run([binary, "report"], cwd=project, env=env, check=True)
    return project / "toolrail-report.html"


def shows_totals_and_rules(page: Page) -> None:
    assert page.locator("#totals dd").all_inner_texts() == ["122", "128", "3", "2", "2", "1"]
    assert page.locator("#chart button").all_inner_texts() == ["repeat", "secret-file"]


def makes_loops_and_refusals_stand_out(page: Page) -> None:
    ticks = page.locator("details", has_text="looping").locator("i")
    looks = ticks.evaluate_all("all => all.map(it => [it.offsetHeight, getComputedStyle(it).backgroundColor])")
    plain, in_loop, _, noted, _, denied = looks
    assert plain[0] < in_loop[0] < denied[0]
    assert len({colour for _, colour in (plain, in_loop, noted, denied)}) == 4


def filters(page: Page) -> None:
    assert page.locator("details").count() == 100
    page.click("#more")
    assert page.locator("details").count() == 122
    page.select_option("#show", "refusals")
    assert page.inner_text("#count") == "2 of 122 sessions"
    page.select_option("#show", "all")
    page.fill("#filter", "MAKE test")
    page.wait_for_selector("tr")
    assert page.locator("tr .verdict").all_inner_texts() == ["pass", "pass", "note", "pass", "deny"]


def shows_recorded_text_as_text(page: Page) -> None:
    page.click("#chart button:text('secret-file')")
    assert page.inner_text("tr code") == f"Bash cat .env # {MARKUP}"
    assert page.inner_text("summary b") == MARKUP
    assert page.locator("img").count() == 0 and page.title() == "toolrail report"


def follows_the_colour_scheme(page: Page) -> None:
    def brightness(part: str) -> int:
        return int(page.evaluate(f"getComputedStyle(document.body).{part}.match(/\\d+/)[0]"))

    page.emulate_media(color_scheme="light")
    assert brightness("backgroundColor") > 200 > 60 > brightness("color")
    page.emulate_media(color_scheme="dark")
    assert brightness("color") > 200 > 60 > brightness("backgroundColor")


def fits_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def lists_no_files_for_a_replay(page: Page) -> None:
    page.fill("#filter", "looping")
    page.wait_for_selector("tr")
    assert page.locator(".turn").count() == 0


def lists_changed_files_by_turn(page: Page) -> None:
    page.wait_for_selector(".turn")
    first, second = page.locator(".turn").all()
    assert first.locator("code").all_inner_texts() == [MARKUP_NAME, "old.py → new.py"]
    assert second.locator("li > span").all_inner_texts() == [
        "deleted",
        "ideas.md work lost while a command ran · undo 2",
    ]
    assert page.locator("img").count() == 0 and page.title() == "toolrail report"
    assert CONTENT not in page.content()


def filters_by_file(page: Page) -> None:
    page.fill("#filter", "OLD.py")
    page.wait_for_selector(".turn")
    assert page.locator(".turn code").all_inner_texts() == ["old.py → new.py"]


REPLAY_CHECKS = [
    shows_totals_and_rules,
    makes_loops_and_refusals_stand_out,
    filters,
    shows_recorded_text_as_text,
    follows_the_colour_scheme,
    fits_a_phone,
    lists_no_files_for_a_replay,
]
CHANGES_CHECKS = [lists_changed_files_by_turn, filters_by_file, fits_a_phone]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, help="the toolrail to test (default: build it)")
    args = parser.parse_args()
    if not __debug__:
        sys.exit("the checks are made of assertions; run without -O")
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    chromium = next(filter(None, map(shutil.which, names)), None)
    if chromium is None:
        sys.exit("Chromium was not found; install it, or set CHROMIUM to its path")
    if importlib.util.find_spec("playwright") is None:
        restart_with_playwright()
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        binary = (args.bin or build()).resolve()
        replay, changes = write_page(binary, Path(folder)), write_page_with_changes(binary, Path(folder))
        checks = [(check, replay) for check in REPLAY_CHECKS] + [(check, changes) for check in CHANGES_CHECKS]
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        requests: set[str] = set()
        complaints: list[object] = []
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message))
        for check, file in checks:
            address = file.as_uri()
            requests.clear()
            page.goto(address)
            check(page)
            assert (requests, complaints) == ({address}, []), (requests, complaints)
            print(f"ok   report {check.__name__}", flush=True)


if __name__ == "__main__":
    main()
