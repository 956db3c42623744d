#!/bin/sh
# Builds toolrail, puts it in your bin directory and wires a project's coding agents to it.
set -eu

usage() {
    cat <<'TEXT'
Usage: install.sh [PROJECT] [OPTION...]

PROJECT is the current directory by default, unless that is toolrail's own checkout.
Options such as --host NAME and --shared go to `toolrail install`.
The program goes to $XDG_BIN_HOME, or else ~/.local/bin.
TEXT
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

unset CDPATH
case $0 in */*) checkout=${0%/*}/ ;; *) checkout=. ;; esac
checkout=$(cd -- "$checkout" && pwd -P)
case ${1-} in
-h | --help) usage && exit ;;
'' | -*)
    project=$(pwd -P)
    case $project/ in "$checkout"/*) project= ;; esac
    ;;
*)
    [ -d "$1" ] || fail "$1 is not a directory; name the project that toolrail should guard"
    project=$(cd -- "$1" && pwd -P)
    shift
    ;;
esac
command -v cargo >/dev/null || fail "cargo is missing; install Rust 1.95 or later from https://rustup.rs"
[ -n "${XDG_BIN_HOME:-${HOME-}}" ] || fail "HOME is not set; set it, or XDG_BIN_HOME"
bin=${XDG_BIN_HOME:-$HOME/.local/bin}

mkdir -p "$bin"
bin=$(cd -- "$bin" && pwd)
built=$("$checkout/scripts/build-release.sh")
# Renamed into place, because hooks may be running the old one.
cp "$built" "$bin/.toolrail.new"
mv -f "$bin/.toolrail.new" "$bin/toolrail"
printf 'Installed %s\n' "$bin/toolrail"
case :$PATH: in
*:"$bin":* | *:"$bin"/:*) ;;
*) printf '%s is not on your PATH. To run toolrail by name, add to your shell profile:\n  export PATH="%s:%s"\n' "$bin" "$bin" "\$PATH" ;;
esac

if [ -z "$project" ]; then
    printf "\nNo project was wired. Run 'toolrail install' in one, or './install.sh PROJECT' here.\n"
    exit
fi
cd "$project"
echo
"$bin/toolrail" install "$@"
echo
# A host that still waits for the user's approval is no failure of the installation.
"$bin/toolrail" doctor || printf "\nSettle the problems above, then run 'toolrail doctor' again.\n"
cat <<'TEXT'

To keep agents from stopping before the tests pass, put your test command in .toolrail.toml:

  [[require]]
  before = "stop"
  run = "npm test"
TEXT
