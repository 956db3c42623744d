#!/bin/sh
# Builds the executables that we ship, and prints their paths.
#
#   scripts/build-release.sh                          for this machine
#   scripts/build-release.sh all                      for Linux (x86-64, arm64), macOS (arm64) and Windows
#   scripts/build-release.sh --profile dev TARGET...  unoptimised, for some of Rust's targets
#   scripts/build-release.sh --wheels DIR TARGET...   through maturin, which also writes wheels to DIR
#
# Another machine's target needs a linker: mingw-w64 for Windows, and for the others
# `pip install cargo-zigbuild ziglang`.
#
# A hook is over in a few milliseconds, so loading shared libraries would be a large part of its time. On
# Linux it is therefore linked statically, at a fixed address. TOOLRAIL_DYNAMIC=1 opts out.
set -eu

unset CDPATH
cd -- "$(dirname -- "$0")/.."
host=$(rustc -vV | sed -n 's/^host: //p')
target_dir=${CARGO_TARGET_DIR:-target}

fail() {
    echo "build-release.sh: $1" >&2
    exit 1
}

links_statically() {
    [ -z "${TOOLRAIL_DYNAMIC-}" ] || return 1
    case $1 in
    *-linux-musl) return 0 ;;
    *-linux-gnu) [ "$1" = "$host" ] || return 1 ;;
    *) return 1 ;;
    esac
    # The compiler prints the bare name of a library that it cannot find.
    [ "$(cc -print-file-name=libc.a)" != libc.a ] && return 0
    echo "No static C library was found, so hooks will start more slowly." >&2
    return 1
}

add_standard_library() {
    [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
    # With this variable set, cargo builds it from source.
    [ -n "${CARGO_UNSTABLE_BUILD_STD-}" ] || rustup target add "$1" >&2
}

# maturin runs cargo with the same options, so what either has compiled serves the other.
compile() {
    if [ -z "$wheels" ]; then
        RUSTFLAGS=$flags cargo "$subcommand" "$@"
        return
    fi
    [ "$subcommand" = build ] || set -- --zig "$@"
    # A static executable needs no C library, so a wheel that is built with musl suits glibc too.
    case $target in *-linux-musl) set -- --compatibility musllinux_1_1 manylinux2014 "$@" ;; esac
    RUSTFLAGS=$flags maturin build --out "$wheels" "$@"
}

build() {
    target=$1
    subcommand=build
    case $target in
    "$host") ;;
    x86_64-pc-windows-gnu)
        command -v x86_64-w64-mingw32-gcc >/dev/null || fail "$target needs mingw-w64"
        ;;
    *)
        command -v cargo-zigbuild >/dev/null || fail "$target needs: pip install cargo-zigbuild ziglang"
        subcommand=zigbuild
        ;;
    esac
    add_standard_library "$target"
    flags=${RUSTFLAGS-}
    if links_statically "$target"; then
        flags="$flags -C target-feature=+crt-static -C relocation-model=static"
    fi
    # Hooks start sooner with their code in one place. Flags of the user's own may choose a linker, such as
    # mold, that cannot read this script.
    if [ "$target" = x86_64-unknown-linux-gnu ] && [ "$profile" = release ] && [ -z "${RUSTFLAGS-}" ]; then
        flags="$flags -C link-arg=-Wl,-T,scripts/hot-code.ld"
    fi
    # A standard library that is built from source lacks musl's start-up files, and the linker has its own.
    case $target in *-linux-musl) flags="$flags${CARGO_UNSTABLE_BUILD_STD:+ -C link-self-contained=no}" ;; esac
    # With --target, the flags do not reach build scripts and macros, which cannot be linked that way.
    compile --profile "$profile" --locked --target "$target" --target-dir "$target_dir" >&2

    folder=$profile
    [ "$profile" != dev ] || folder=debug
    name=toolrail
    case $target in *-windows-*) name=toolrail.exe ;; esac
    printf '%s/%s\n' "$(cd -- "$target_dir/$target/$folder" && pwd -P)" "$name"
}

profile=release
wheels=
while :; do
    case ${1-} in
    --profile) profile=${2:?--profile needs a name, such as dev} ;;
    --wheels) wheels=${2:?--wheels needs a folder} ;;
    *) break ;;
    esac
    shift 2
done
if [ $# = 0 ]; then
    set -- "$host"
elif [ "$*" = all ]; then
    # Only a machine's own glibc can be linked statically.
    linux=x86_64-unknown-linux-musl
    [ "$host" != x86_64-unknown-linux-gnu ] || linux=$host
    set -- "$linux" aarch64-unknown-linux-musl aarch64-apple-darwin x86_64-pc-windows-gnu
fi
for target; do
    build "$target"
done
