//! The addresses at which the makers of well-known developer tools publish their installers.
//!
//! An address counts only if its scheme, host and path are all as listed. Most of these hosts also
//! serve other things, and GitHub serves anybody's.

/// Stands for one part of a path that names a release or the main branch. A commit's hash does not
/// count, because GitHub serves a fork's commits under the name of the original.
const RELEASE: &str = "*";
const BRANCHES: &[&str] = &["HEAD", "latest", "main", "master", "stable"];

/// A tool, and where its installers are.
struct Maker {
    tool: &'static str,
    /// Without `https://`.
    addresses: &'static [&'static str],
}

const fn maker(tool: &'static str, addresses: &'static [&'static str]) -> Maker {
    Maker { tool, addresses }
}

#[rustfmt::skip]
const MAKERS: &[Maker] = &[
    // Version managers
    maker("nvm", &["raw.githubusercontent.com/nvm-sh/nvm/*/install.sh", "raw.githubusercontent.com/creationix/nvm/*/install.sh"]),
    maker("fnm", &["fnm.vercel.app/install"]),
    maker("n", &["raw.githubusercontent.com/tj/n/*/bin/n"]),
    maker("Volta", &["get.volta.sh"]),
    maker("pyenv", &["pyenv.run", "github.com/pyenv/pyenv-installer/raw/*/bin/pyenv-installer", "raw.githubusercontent.com/pyenv/pyenv-installer/*/bin/pyenv-installer"]),
    maker("pyenv-win", &["raw.githubusercontent.com/pyenv-win/pyenv-win/*/pyenv-win/install-pyenv-win.ps1"]),
    maker("rbenv", &["github.com/rbenv/rbenv-installer/raw/*/bin/rbenv-installer", "raw.githubusercontent.com/rbenv/rbenv-installer/*/bin/rbenv-installer"]),
    maker("RVM", &["get.rvm.io"]),
    maker("SDKMAN!", &["get.sdkman.io"]),
    maker("mise", &["mise.run", "mise.run/bash", "mise.run/fish", "mise.run/zsh", "mise.jdx.dev/install.sh"]),
    maker("proto", &["moonrepo.dev/install/proto.sh", "moonrepo.dev/install/proto.ps1"]),
    maker("gvm", &["raw.githubusercontent.com/moovweb/gvm/*/binscripts/gvm-installer"]),
    maker("FVM", &["fvm.app/install.sh"]),
    maker("perlbrew", &["install.perlbrew.pl"]),
    // Toolchains
    maker("Rust", &["sh.rustup.rs", "static.rust-lang.org/rustup/rustup-init.sh"]),
    maker("Deno", &["deno.land/install.sh", "deno.land/install.ps1", "deno.land/x/install/install.sh", "deno.land/x/install/install.ps1"]),
    maker("Bun", &["bun.sh/install", "bun.sh/install.ps1", "bun.com/install", "bun.com/install.ps1"]),
    maker("NodeSource", &["deb.nodesource.com/setup_*.x", "rpm.nodesource.com/setup_*.x", "deb.nodesource.com/setup_lts.x", "rpm.nodesource.com/setup_lts.x", "deb.nodesource.com/setup_current.x", "rpm.nodesource.com/setup_current.x"]),
    maker("GHCup", &["get-ghcup.haskell.org", "www.haskell.org/ghcup/sh/bootstrap-haskell.ps1"]),
    maker("Stack", &["get.haskellstack.org"]),
    maker("Julia", &["install.julialang.org"]),
    maker("Nim", &["nim-lang.org/choosenim/init.sh"]),
    maker("opam", &["opam.ocaml.org/install.sh", "opam.ocaml.org/install.ps1", "raw.githubusercontent.com/ocaml/opam/*/shell/install.sh"]),
    maker("Lean", &["elan.lean-lang.org/elan-init.sh", "raw.githubusercontent.com/leanprover/elan/*/elan-init.sh"]),
    maker("Crystal", &["crystal-lang.org/install.sh"]),
    maker("D", &["dlang.org/install.sh"]),
    maker("Elixir", &["elixir-lang.org/install.sh"]),
    maker(".NET", &["dot.net/v1/dotnet-install.sh", "dot.net/v1/dotnet-install.ps1", "builds.dotnet.microsoft.com/dotnet/scripts/v1/dotnet-install.sh"]),
    maker("PowerShell", &["aka.ms/install-powershell.sh", "aka.ms/install-powershell.ps1"]),
    maker("LLVM", &["apt.llvm.org/llvm.sh"]),
    maker("JBang", &["sh.jbang.dev", "ps.jbang.dev"]),
    maker("Foundry", &["foundry.paradigm.xyz"]),
    maker("Wasmtime", &["wasmtime.dev/install.sh"]),
    maker("Wasmer", &["get.wasmer.io"]),
    maker("wasm-pack", &["rustwasm.github.io/wasm-pack/installer/init.sh"]),
    // Package managers
    maker("Homebrew", &["raw.githubusercontent.com/Homebrew/install/*/install.sh"]),
    maker("Nix", &["nixos.org/nix/install", "install.determinate.systems/nix"]),
    maker("Devbox", &["get.jetify.com/devbox"]),
    maker("pkgx", &["pkgx.sh"]),
    maker("Scoop", &["get.scoop.sh"]),
    maker("Chocolatey", &["community.chocolatey.org/install.ps1", "chocolatey.org/install.ps1"]),
    maker("npm", &["www.npmjs.com/install.sh"]),
    maker("pnpm", &["get.pnpm.io/install.sh", "get.pnpm.io/install.ps1"]),
    maker("Yarn", &["yarnpkg.com/install.sh"]),
    maker("uv", &["astral.sh/uv/install.sh", "astral.sh/uv/install.ps1", "astral.sh/uv/*/install.sh", "astral.sh/uv/*/install.ps1"]),
    maker("pip", &["bootstrap.pypa.io/get-pip.py", "bootstrap.pypa.io/pip/*/get-pip.py"]),
    maker("Poetry", &["install.python-poetry.org"]),
    maker("PDM", &["pdm-project.org/install-pdm.py", "pdm-project.org/install.sh"]),
    maker("Rye", &["rye.astral.sh/get"]),
    maker("Pixi", &["pixi.sh/install.sh", "pixi.sh/install.ps1"]),
    maker("micromamba", &["micro.mamba.pm/install.sh", "micro.mamba.pm/install.ps1"]),
    maker("Composer", &["getcomposer.org/installer"]),
    maker("cpanminus", &["cpanmin.us"]),
    maker("cargo-binstall", &["raw.githubusercontent.com/cargo-bins/cargo-binstall/*/install-from-binstall-release.sh", "raw.githubusercontent.com/cargo-bins/cargo-binstall/*/install-from-binstall-release.ps1"]),
    maker("Helm", &["raw.githubusercontent.com/helm/helm/*/scripts/get-helm-3", "raw.githubusercontent.com/helm/helm/*/scripts/get-helm-4"]),
    // Build tools, linters and shells
    maker("Ruff", &["astral.sh/ruff/install.sh", "astral.sh/ruff/install.ps1", "astral.sh/ruff/*/install.sh", "astral.sh/ruff/*/install.ps1"]),
    maker("golangci-lint", &["golangci-lint.run/install.sh", "raw.githubusercontent.com/golangci/golangci-lint/*/install.sh"]),
    maker("just", &["just.systems/install.sh"]),
    maker("Task", &["taskfile.dev/install.sh"]),
    maker("moon", &["moonrepo.dev/install/moon.sh", "moonrepo.dev/install/moon.ps1"]),
    maker("Dagger", &["dl.dagger.io/dagger/install.sh"]),
    maker("direnv", &["direnv.net/install.sh"]),
    maker("chezmoi", &["get.chezmoi.io"]),
    maker("Starship", &["starship.rs/install.sh"]),
    maker("Oh My Zsh", &["install.ohmyz.sh", "raw.githubusercontent.com/ohmyzsh/ohmyzsh/*/tools/install.sh"]),
    maker("Oh My Posh", &["ohmyposh.dev/install.sh", "ohmyposh.dev/install.ps1"]),
    maker("Symfony", &["get.symfony.com/cli/installer"]),
    // Containers, clouds and databases
    maker("Docker", &["get.docker.com", "get.docker.com/rootless"]),
    maker("k3s", &["get.k3s.io"]),
    maker("k3d", &["raw.githubusercontent.com/k3d-io/k3d/*/install.sh"]),
    maker("Kustomize", &["raw.githubusercontent.com/kubernetes-sigs/kustomize/*/hack/install_kustomize.sh"]),
    maker("Istio", &["istio.io/downloadIstio"]),
    maker("Flux", &["fluxcd.io/install.sh"]),
    maker("Pulumi", &["get.pulumi.com", "get.pulumi.com/install.ps1"]),
    maker("OpenTofu", &["get.opentofu.org/install-opentofu.sh"]),
    maker("Google Cloud", &["sdk.cloud.google.com"]),
    maker("Firebase", &["firebase.tools"]),
    maker("Azure", &["aka.ms/InstallAzureCLIDeb", "aka.ms/InstallAzureCli", "aka.ms/install-azd.sh", "aka.ms/install-azd.ps1"]),
    maker("Fly.io", &["fly.io/install.sh", "fly.io/install.ps1"]),
    maker("Heroku", &["cli-assets.heroku.com/install.sh", "cli-assets.heroku.com/install-ubuntu.sh"]),
    maker("Sentry", &["sentry.io/get-cli"]),
    maker("Tailscale", &["tailscale.com/install.sh"]),
    maker("rclone", &["rclone.org/install.sh"]),
    maker("DuckDB", &["install.duckdb.org"]),
    maker("ClickHouse", &["clickhouse.com"]),
    maker("Turso", &["get.tur.so/install.sh"]),
    // Models and agents
    maker("Ollama", &["ollama.com/install.sh"]),
    maker("Claude Code", &["claude.ai/install.sh", "claude.ai/install.ps1"]),
    maker("OpenCode", &["opencode.ai/install"]),
];

/// The tool whose makers publish an installer at exactly this URL.
pub fn tool_installed_from(url: &str) -> Option<&'static str> {
    let address = url.strip_prefix("https://")?.trim_end_matches('/');
    let maker = MAKERS
        .iter()
        .find(|maker| maker.addresses.iter().any(|listed| fits(listed, address)))?;
    Some(maker.tool)
}

fn fits(listed: &str, address: &str) -> bool {
    let Some((start, end)) = listed.split_once(RELEASE) else {
        return listed == address;
    };
    let middle = address
        .strip_prefix(start)
        .and_then(|it| it.strip_suffix(end));
    middle.is_some_and(is_release)
}

/// Reads `v0.40.1`, `22`, `main` and `refs/heads/main`.
fn is_release(name: &str) -> bool {
    let name = name
        .trim_start_matches("refs/heads/")
        .trim_start_matches("refs/tags/");
    let mut numbers = name.trim_start_matches('v').split('.');
    BRANCHES.contains(&name)
        || numbers.all(|number| number.len() <= 3 && number.parse::<u16>().is_ok())
}
