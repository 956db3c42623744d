//! Tells when a package or an image goes to a registry from which nobody else installs.

use serde_json::Value as Json;

use crate::model::Run;
use crate::shell::programs::command_table::{SYNTAX, is_local_address};
use crate::shell::programs::invocation::Invocation;
use crate::util::url;

/// The registries that take rehearsals, and the usual names of those that run beside a local cluster.
#[rustfmt::skip]
const PRACTICE_REGISTRIES: &[&str] = &[
    "testpypi", "test-pypi", "test.pypi.org", "local", "verdaccio", "kind-registry", "kind.local",
    "ko.local",
];

/// A local address in one of these says nothing about where the result goes.
const OPTIONS_OF_OTHER_ADDRESSES: &[&str] =
    &["--build-arg", "--cache-from", "--cache-to", "--proxy"];

/// The variables with which a command can choose a registry.
#[rustfmt::skip]
const REGISTRY_VARIABLES: &[&str] = &[
    "npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_PUBLISH_REGISTRY",
    "TWINE_REPOSITORY", "TWINE_REPOSITORY_URL", "UV_PUBLISH_URL", "KO_DOCKER_REPO",
];
const READERS_OF_NPMRC: &[&str] = &["npm", "pnpm", "bun", "lerna", "changeset"];

/// Whether the call's arguments, its variables or the package's own settings choose such a registry.
pub fn is_chosen(call: &mut Invocation) -> bool {
    names_local_registry(call.run())
        || has_set_local_registry(call)
        || registry_of_node_package(call).is_some_and(|registry| is_local_registry(&registry))
}

fn has_set_local_registry(call: &Invocation) -> bool {
    REGISTRY_VARIABLES.iter().any(|name| {
        let values = call.interpreter.scope.values(name).unwrap_or_default();
        values.iter().any(|value| is_local_registry(&value.text))
    })
}

/// The registry in `package.json`, or else in the `.npmrc` beside it, unless an option overrides those.
fn registry_of_node_package(call: &mut Invocation) -> Option<String> {
    if !READERS_OF_NPMRC.contains(&call.name) || call.args(&[]).has(&["--registry"]) {
        return None;
    }
    let dir = call.run().dir.clone()?;
    let disk = call.interpreter.disk.real;
    let manifest = disk.script(&dir.join("package.json")).unwrap_or_default();
    let package: Json =
        serde_json::from_str(manifest.trim_start_matches('\u{feff}')).unwrap_or_default();
    if let Some(registry) = package["publishConfig"]["registry"].as_str() {
        return Some(registry.to_owned());
    }
    let npmrc = dir.join(".npmrc");
    let scope = package["name"]
        .as_str()
        .and_then(|name| name.split_once('/'));
    scope
        .and_then(|(scope, _)| disk.setting_in(&npmrc, &format!("{scope}:registry")))
        .or_else(|| disk.setting_in(&npmrc, "registry"))
}

fn names_local_registry(run: &Run) -> bool {
    // A copy goes from its first image to its last.
    let words = SYNTAX.all_words(run);
    let is_copy = run.operands().any(|word| matches!(word, "copy" | "cp"));
    let first = if is_copy { words.len() - 1 } else { 0 };
    let mut previous = "";
    words[first..].iter().any(|word| {
        let option = std::mem::replace(&mut previous, &word.text);
        if OPTIONS_OF_OTHER_ADDRESSES.contains(&option) {
            return false;
        }
        // An address may follow `--registry=`, or the `name::` of one of Maven's repositories.
        let value = word.text.rsplit('=').next().unwrap_or_default();
        is_local_registry(value) || value.rsplit("::").next().is_some_and(is_local_registry)
    })
}

fn is_local_registry(address: &str) -> bool {
    address.starts_with("file:")
        || is_local_address(address)
        || url::host(address).is_some_and(|host| PRACTICE_REGISTRIES.contains(&host.as_str()))
}
