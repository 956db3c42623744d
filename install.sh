#!/bin/sh
# Puts toolrail in your bin directory, from a prebuilt archive or else by building it, and wires a project to it.
set -eu

# In the copy that comes with a release, this is the release's address.
archive=''
sha256=

usage() {
    cat <<'TEXT'
Usage: install.sh [PROJECT] [--archive SOURCE [--sha256 HEX]] [OPTION...]

PROJECT is the current directory by default, unless that holds this script.
Options such as --user, --host NAME and --shared go to `toolrail install`.
The program goes to $XDG_BIN_HOME, or else ~/.local/bin.

  --archive SOURCE  Take the program from a release's .tar.gz, and do not build it. SOURCE is the
                    archive or the folder that holds it, as a path or a URL.
  --sha256 HEX      The archive's checksum [default: from ARCHIVE.sha256 or SHA256SUMS beside it]
TEXT
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

# fetch SOURCE FILE
fetch() {
    case $1 in
    *://*) curl --fail --silent --show-error --location --output "$2" "$1" ;;
    *) cp -- "$1" "$2" ;;
    esac
}

archive_for_this_machine() {
    machine=$(uname -sm)
    case $machine in
    'Linux x86_64') echo toolrail-x86_64-unknown-linux-gnu.tar.gz ;;
    'Linux aarch64' | 'Linux arm64') echo toolrail-aarch64-unknown-linux-musl.tar.gz ;;
    'Darwin arm64') echo toolrail-aarch64-apple-darwin.tar.gz ;;
    *) fail "there is no archive for $machine; run install.sh in a checkout, without --archive, to build toolrail" ;;
    esac
}

published_checksum() {
    name=${archive##*/}
    if fetch "$archive.sha256" "$scratch/sums" 2>/dev/null; then
        awk '{ print $1; exit }' "$scratch/sums"
    elif fetch "${archive%"$name"}SHA256SUMS" "$scratch/sums" 2>/dev/null; then
        tr -d '\r' <"$scratch/sums" | awk -v name="$name" '$2 == name || $2 == "*" name { print $1 }'
    fi
}

verify_archive() {
    # A file that was saved on Windows may have a byte order mark, capitals and a carriage return.
    expected=$(printf %s "${sha256:-$(published_checksum)}" | LC_ALL=C tr A-F a-f | LC_ALL=C tr -cd 0-9a-f)
    [ -n "$expected" ] || fail "no checksum was found for $archive; put its .sha256 file beside it, or give --sha256"
    # macOS has only the second of these programs.
    actual=$( (sha256sum 2>/dev/null || shasum -a 256) <"$scratch/archive")
    actual=${actual%% *}
    [ "$actual" = "$expected" ] || fail "$archive has the checksum $actual, not $expected; nothing was installed"
}

# Prints the path of the archive's executable.
unpack_archive() {
    mkdir "$scratch/files"
    tar -xzf "$scratch/archive" -C "$scratch/files" || fail "$archive is not a .tar.gz archive"
    for file in "$scratch"/files/toolrail "$scratch"/files/*/toolrail; do
        [ -f "$file" ] && printf '%s\n' "$file" && return
    done
    fail "$archive holds no toolrail"
}

unset CDPATH
case $0 in */*) checkout=${0%/*}/ ;; *) checkout=. ;; esac
checkout=$(cd -- "$checkout" && pwd -P)
project=
case ${1-} in
'' | -* | *.tar.gz)
    project=$(pwd -P)
    case $project/ in "$checkout"/*) project= ;; esac
    ;;
*)
    [ -d "$1" ] || fail "$1 is not a directory; name the project that toolrail should guard"
    project=$(cd -- "$1" && pwd -P)
    shift
    ;;
esac

# Our own options are taken out, and the others are moved to the end of the list, for `toolrail install`.
left=$#
while [ "$left" -gt 0 ]; do
    option=$1
    shift
    left=$((left - 1))
    case $option in
    -h | --help) usage && exit ;;
    --archive | --sha256)
        if [ "$left" = 0 ] || [ -z "$1" ]; then fail "$option needs a value"; fi
        if [ "$option" = --archive ]; then archive=$1; else sha256=$1; fi
        shift
        left=$((left - 1))
        ;;
    --archive=*) archive=${option#*=} ;;
    --sha256=*) sha256=${option#*=} ;;
    *.tar.gz) archive=$option ;;
    *)
        [ "$option" != --user ] || project=${project:-$(pwd -P)}
        set -- "$@" "$option"
        ;;
    esac
done

if [ -z "$archive" ]; then
    [ -z "$sha256" ] || fail "--sha256 needs --archive"
    command -v cargo >/dev/null ||
        fail "cargo is missing; install Rust 1.95 or later from https://rustup.rs, or give a prebuilt --archive"
fi
[ -n "${XDG_BIN_HOME:-${HOME-}}" ] || fail "HOME is not set; set it, or XDG_BIN_HOME"
bin=${XDG_BIN_HOME:-$HOME/.local/bin}

if [ -n "$archive" ]; then
    case $archive in
    *.tar.gz) ;;
    *) [ -f "$archive" ] || archive=${archive%/}/$(archive_for_this_machine) ;;
    esac
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    fetch "$archive" "$scratch/archive" || fail "cannot get $archive"
    verify_archive
    program=$(unpack_archive)
else
    program=$("$checkout/scripts/build-release.sh")
fi

mkdir -p "$bin"
bin=$(cd -- "$bin" && pwd)
# Tried first, and then renamed into place, because hooks may be running the old one.
cp "$program" "$bin/.toolrail.new"
chmod 755 "$bin/.toolrail.new"
if ! version=$("$bin/.toolrail.new" --version 2>/dev/null); then
    rm -f "$bin/.toolrail.new"
    fail "the toolrail in ${archive:-$program} does not run on this machine; nothing was installed"
fi
mv -f "$bin/.toolrail.new" "$bin/toolrail"
printf 'Installed %s as %s\n' "$version" "$bin/toolrail"
case :$PATH: in
*:"$bin":* | *:"$bin"/:*) ;;
*) printf '%s is not on your PATH. To run toolrail by name, add to your shell profile:\n  export PATH="%s:%s"\n' "$bin" "$bin" "\$PATH" ;;
esac

if [ -z "$project" ]; then
    printf "\nNo project was wired. Run 'toolrail install' in one, or 'toolrail install --user' for all.\n"
    exit
fi
cd "$project"
echo
"$bin/toolrail" install "$@"
