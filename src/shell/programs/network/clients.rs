//! The network clients that take only a few lines each.

use super::request::{Intent, request, upload, upload_stdin};
use crate::model::{Lines, Nature, View, WriteKind};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::search_filters::without_excluded;
use crate::shell::value::Value;
use crate::util::url;

/// `http [METHOD] ADDRESS [ITEM…]`. An item is a header, a field, or a file: `name@FILE`.
pub fn httpie(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] =
        &["-a", "-o", "-A", "-p", "--auth", "--output", "--timeout"];
    const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

    let args = call.args(OPTIONS_WITH_VALUE);
    let (method, operands) = if METHODS.contains(&args.operand(0)) {
        (args.operand(0), args.operands_from(1))
    } else {
        ("GET", args.operands_from(0))
    };
    let Some((address, items)) = operands.split_first() else {
        return;
    };
    for item in items {
        if let Some(at) = item.text.find('@') {
            upload(call, &item.tail(at + 1));
        }
    }
    upload_stdin(call);
    // `:3000/health` is short for `localhost:3000/health`.
    let address = if address.text.starts_with(':') {
        Value::known(format!("localhost{}", address.text))
    } else {
        address.clone()
    };
    let intent = if method == "GET" && items.is_empty() {
        Intent::Fetch
    } else {
        Intent::Send
    };
    let answer = request(call, &[address], intent);
    match args.value(&["-o", "--output"]) {
        Some(file) => call.interpreter.write(file, &WriteKind::Replace),
        None => call.ran.out = answer,
    }
}

/// Reaches each URL among the arguments, whether it stands alone or follows `--option=`.
pub fn given_urls(call: &mut Invocation) {
    for word in call.words {
        let start = match word.text.find('=') {
            Some(at) if word.text.starts_with('-') => at + 1,
            _ => 0,
        };
        if url::is_url(&word.text[start..]) {
            call.interpreter.reach(&word.tail(start));
        }
    }
}

/// `aws s3 cp FILE s3://bucket`, `rclone sync DIR remote:path` and the like. A place in the cloud
/// is known by its colon.
pub fn cloud_copy(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] =
        &["--exclude", "--include", "--profile", "--region", "--acl"];
    const COPYING_VERBS: &[&str] = &["cp", "mv", "sync", "rsync", "copy"];

    let args = call.args(OPTIONS_WITH_VALUE);
    // The verb comes first, or after the name of a service.
    let places = if COPYING_VERBS.contains(&args.operand(0)) {
        args.operands_from(1)
    } else if COPYING_VERBS.contains(&args.operand(1)) {
        args.operands_from(2)
    } else {
        return;
    };
    let Some((destination, sources)) = places.split_last() else {
        return;
    };
    if !destination.text.contains(':') {
        return;
    }
    for source in sources.iter().filter(|source| !source.text.contains(':')) {
        call.interpreter
            .upload_part(source, Some(without_excluded(&args)));
    }
}

/// `openssl s_client -connect HOST` reaches a host, and `openssl rsa -in KEY` prints a private key.
pub fn openssl(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-connect", "-in", "-out"];
    const KEY_SUBCOMMANDS: &[&str] = &["rsa", "ec", "pkey", "pkcs8"];

    let args = call.args(OPTIONS_WITH_VALUE);
    for address in args.values(&["-connect"]) {
        call.interpreter.reach(address);
    }
    if KEY_SUBCOMMANDS.contains(&args.operand(0))
        && prints_private_key(call.words)
        && let Some(key) = args.value(&["-in"])
    {
        call.ran.out = call.interpreter.read(key, Lines::Some, View::Encoded, None);
    }
}

fn prints_private_key(words: &[Value]) -> bool {
    if has_word(words, &["-out", "-pubout", "-pubin"]) {
        return false;
    }
    // `-noout` holds back the encoded key, but `-text` prints its numbers all the same.
    has_word(words, &["-text"]) || !has_word(words, &["-noout"])
}

/// OpenSSL's long options have one dash, so the argument matcher would take them for clusters.
fn has_word(words: &[Value], choices: &[&str]) -> bool {
    words
        .iter()
        .any(|word| choices.contains(&word.text.as_str()))
}

/// `nc HOST PORT` and the like send their input to a host.
pub fn socket(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-p", "-w", "-q", "-i", "-o", "-P", "-b", "-s"];
    /// With these, the operand is a port to listen on or a local socket.
    const NO_HOST_OPTIONS: &[&str] = &["-l", "--listen", "-U"];

    let args = call.args(OPTIONS_WITH_VALUE);
    if let Some(host) = args.operands.first()
        && !args.has(NO_HOST_OPTIONS)
    {
        call.interpreter.reach(host);
    }
    // `-z` only checks whether the port is open.
    if args.has(&["-z"]) {
        call.run().nature = Nature::Status;
    }
    upload_stdin(call);
}

/// `ping`, `dig` and the like reach each operand that looks like a host.
pub fn probe(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-c", "-W", "-w", "-i", "-t", "-s", "-p", "-m"];

    let args = call.args(OPTIONS_WITH_VALUE);
    for word in &args.operands {
        // The other operands of `dig` are record types such as `MX`, and options such as `+short`.
        if word.text.contains(['.', '$']) && !word.text.starts_with('+') {
            call.interpreter.reach(word);
        }
    }
}
