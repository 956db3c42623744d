#!/usr/bin/env python3
"""Build the files of a release: archives, wheels, npm packages, installers and checksums.

Each target is compiled once, by build-release.sh, and that executable goes into every kind of package.
Needs maturin and npm. Nothing is published.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["package"]

# Node's names for the system and the processor of each target that we release.
NODE_PLATFORMS = {
    "x86_64-unknown-linux-gnu": ("linux", "x64"),
    "aarch64-unknown-linux-musl": ("linux", "arm64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-pc-windows-gnu": ("win32", "x64"),
}

# The line of each installer that names the release to fetch, with a place for its address.
INSTALLERS = {"install.sh": "archive='{}'", "install.ps1": "[string]$Archive = '{}'"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="Rust targets, or all (default: this machine's)")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "target/dist", help="default: %(default)s")
    parser.add_argument("--profile", default="release", help="cargo's profile (default: %(default)s)")
    parser.add_argument("--url", help="where the files will be served; with it, installers that fetch them are written")
    return parser.parse_args()


def build(targets: list[str], profile: str, out: Path) -> dict[str, Path]:
    """Writes the wheels, and returns each target's executable."""
    command = [str(REPOSITORY / "scripts/build-release.sh"), "--profile", profile, "--wheels", str(out), *targets]
    built = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if built.returncode != 0:
        sys.exit(built.returncode)
    return {path.parents[1].name: path for path in map(Path, built.stdout.splitlines())}


def gather(folder: Path, *files: Path) -> Path:
    folder.mkdir()
    for file in (*files, REPOSITORY / "LICENSE", REPOSITORY / "README.md"):
        shutil.copy(file, folder)
    return folder


def write_archive(target: str, executable: Path, scratch: Path, out: Path) -> None:
    name = gather(scratch / f"toolrail-{target}", executable).name
    kind = "zip" if executable.suffix == ".exe" else "gztar"
    archive = Path(shutil.make_archive(str(out / name), kind, scratch, name, owner="root", group="root"))
    archive.with_name(f"{archive.name}.sha256").write_text(checksum_line(archive))


def npm_name(target: str) -> str:
    return "@toolrail/{}-{}".format(*NODE_PLATFORMS[target])


def write_npm_package(folder: Path, fields: dict[str, object], out: Path) -> None:
    common = {key: CRATE[key] for key in ("version", "description", "license", "keywords")}
    (folder / "package.json").write_text(json.dumps(fields | common, indent=2) + "\n")
    pack = ["npm", "pack", "--silent", "--pack-destination", str(out)]
    subprocess.run(pack, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def write_npm_platform(target: str, executable: Path, scratch: Path, out: Path) -> None:
    system, processor = NODE_PLATFORMS[target]
    # Yarn would otherwise keep the package in a zip file, from which nothing can be started.
    fields = {"name": npm_name(target), "os": [system], "cpu": [processor], "preferUnplugged": True}
    write_npm_package(gather(scratch / f"npm-{target}", executable), fields, out)


def write_npm_launcher(targets: list[str], scratch: Path, out: Path) -> None:
    fields = json.loads((REPOSITORY / "npm/package.json").read_text())
    fields["optionalDependencies"] = {npm_name(target): CRATE["version"] for target in targets}
    write_npm_package(gather(scratch / "npm", REPOSITORY / "npm/launcher.js"), fields, out)


def write_installers(url: str, out: Path) -> None:
    for name, line in INSTALLERS.items():
        before, after = (REPOSITORY / name).read_text().split(line.format(""))
        (out / name).write_text(before + line.format(url) + after)


def checksum_line(file: Path) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"


def main() -> None:
    args = parse()
    if args.url and "'" in args.url:
        sys.exit("--url cannot hold a quote, since it is written into the installers")
    with tempfile.TemporaryDirectory() as temporary:
        # The files are gathered apart, so that the checksums list no leftovers of an earlier run.
        scratch = Path(temporary)
        release = scratch / "release"
        release.mkdir()
        executables = build(args.targets, args.profile, release)
        for target, executable in executables.items():
            write_archive(target, executable, scratch, release)
        node_targets = [target for target in executables if target in NODE_PLATFORMS]
        for target in node_targets:
            write_npm_platform(target, executables[target], scratch, release)
        write_npm_launcher(node_targets, scratch, release)
        if args.url:
            write_installers(args.url, release)
        files = sorted(release.iterdir())
        (release / "SHA256SUMS").write_text("".join(checksum_line(file) for file in files if file.suffix != ".sha256"))
        shutil.copytree(release, args.out, dirs_exist_ok=True)
    for file in files:
        print(args.out / file.name)


if __name__ == "__main__":
    main()
