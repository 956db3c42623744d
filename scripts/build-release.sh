#!/bin/sh
# Builds the executable that we ship, and prints its path.
#
# A hook is over in a few milliseconds, so loading shared libraries would be a large part of its time. On
# Linux it is therefore linked statically, at a fixed address. TOOLRAIL_DYNAMIC=1 opts out.
set -eu

unset CDPATH
cd -- "$(dirname -- "$0")/.."
host=$(rustc -vV | sed -n 's/^host: //p')
target_dir=${CARGO_TARGET_DIR:-target}

links_statically() {
    [ -z "${TOOLRAIL_DYNAMIC-}" ] || return 1
    case $host in
    *-linux-musl) return 0 ;;
    *-linux-gnu) ;;
    *) return 1 ;;
    esac
    # The compiler prints the bare name of a library that it cannot find.
    [ "$(cc -print-file-name=libc.a)" != libc.a ] && return 0
    echo "No static C library was found, so hooks will start more slowly." >&2
    return 1
}

if links_statically; then
    export RUSTFLAGS="${RUSTFLAGS-} -C target-feature=+crt-static -C relocation-model=static"
fi
# With --target, the flags do not reach build scripts and macros, which cannot be linked that way.
cargo build --release --locked --target "$host" --target-dir "$target_dir" >&2
cd -- "$target_dir/$host/release"
printf '%s/toolrail\n' "$(pwd -P)"
