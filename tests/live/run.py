#!/usr/bin/env python3
"""Run toolrail inside real, pinned hosts, against a scripted model.

Needs Linux with `unshare`, git, micromamba and Python 3.11. Hosts are installed once into a cache
folder. They run with an empty environment, a throw-away home and no network but loopback.
"""

import argparse
import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from cache import Cache
from hosts import HOSTS, Host
from scenarios import SCENARIOS, Scenario, through_plugin
from session import REPOSITORY, Session

DEFAULT_HOSTS = ["claude-code", "openhands"]


def parse() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolrail-live"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="append", choices=HOSTS, help=f"default: {', '.join(DEFAULT_HOSTS)}")
    parser.add_argument("--all", action="store_true", help="run all nine hosts")
    parser.add_argument("--plugin", action="store_true", help="run Claude Code's scenarios through the plugin")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the scenarios whose name holds this")
    parser.add_argument("--bin", type=Path, help="the toolrail to test (default: build it)")
    parser.add_argument("--keep", action="store_true", help="keep each run's home, project and logs")
    parser.add_argument("--cache", type=Path, default=cache, help="default: %(default)s")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def build() -> Path:
    command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE).stdout
    return next(Path(path) for line in output.splitlines() if (path := json.loads(line).get("executable")))


def bring_up_loopback() -> None:
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        sys.exit("refusing to start a host: this network namespace has a route out")
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


def play(host: Host, scenario: Scenario, cache: Cache, binary: Path, keep: bool) -> bool:
    # Not under /tmp, which DeepSeek's sandbox hides and Codex's treats specially.
    runs = cache.root / "runs"
    runs.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{host.name}-{scenario.name}-", dir=runs))
    try:
        session = Session(host, cache, binary, folder, scenario.policy, scenario.scopes)
        if scenario.needs_powershell:
            session.offer_powershell(cache.powershell)
        with session:
            scenario.play(session)
    except (AssertionError, OSError, subprocess.SubprocessError):
        print(f"FAIL {host.name} {scenario.name}: see {folder}\n{traceback.format_exc()}", flush=True)
        return False
    print(f"ok   {host.name} {scenario.name}{f': kept in {folder}' if keep else ''}", flush=True)
    if not keep:
        shutil.rmtree(folder, ignore_errors=True)
    return True


def main() -> int:
    if not __debug__:
        sys.exit("the scenarios are made of assertions; run without -O")
    args = parse()
    if args.plugin:
        args.all, args.host = False, ["claude-code"]
    hosts = [HOSTS[name] for name in (HOSTS if args.all else args.host or DEFAULT_HOSTS)]
    cache = Cache(args.cache.resolve())
    if not args.isolated:
        for host in hosts:
            cache.install(host)
        paths = ["--bin", str((args.bin or build()).resolve()), "--cache", str(cache.root)]
        # In a process namespace of their own, servers that a host leaves behind end with the run.
        unshare = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
        unshare += [] if os.geteuid() == 0 else ["--map-root-user"]
        again = [sys.executable, "-B", __file__, *sys.argv[1:], *paths, "--isolated"]
        return subprocess.run([*unshare, *again], env={"PATH": os.environ["PATH"]}).returncode
    bring_up_loopback()
    scenarios = through_plugin() if args.plugin else SCENARIOS
    chosen = [(host, case) for host in hosts for case in scenarios if args.only in case.name and case.suits(host)]
    passed = sum(play(host, case, cache, args.bin, args.keep) for host, case in chosen)
    print(f"{passed} of {len(chosen)} passed")
    return 0 if chosen and passed == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
