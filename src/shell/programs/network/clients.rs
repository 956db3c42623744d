//! The network clients that take only a few lines each.

use super::api::{self, ApiRequest};
use super::request::{Intent, request, upload, upload_stdin};
use crate::model::{Lines, Nature, View, WriteKind};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;
use crate::util::url;

/// `http [METHOD] ADDRESS [ITEM…]`. An item is a header, a field, or a file: `name@FILE`.
pub fn httpie(call: &mut Invocation) {
    #[rustfmt::skip]
    const OPTIONS_WITH_VALUE: &[&str] = &[
        "-a", "-o", "-A", "-p", "--auth", "--auth-type", "--bearer", "--output", "--print", "--raw",
        "--session", "--timeout", "--verify",
    ];
    const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

    let args = call.args(OPTIONS_WITH_VALUE);
    let first = args.operand(0).to_uppercase();
    let named_method = METHODS.contains(&first.as_str()).then_some(first.as_str());
    let operands = args.operands_from(usize::from(named_method.is_some()));
    let Some((address, items)) = operands.split_first() else {
        return;
    };
    // `:3000/health` is short for `localhost:3000/health`.
    let address = if address.text.starts_with(':') {
        Value::known(format!("localhost{}", address.text))
    } else {
        address.clone()
    };
    let sends_data = items.iter().any(is_field) || args.has(&["--raw"]) || !call.stdin.is_empty();
    let api_request = ApiRequest {
        method: named_method.unwrap_or(if sends_data { "POST" } else { "GET" }),
        address: &address.text,
        body: &api::body_of(call, items.iter().chain(args.values(&["--raw"]))),
    };
    api::judge(call, &api_request);
    for item in items {
        if let Some(at) = item.text.find('@') {
            upload(call, &item.tail(at + 1));
        }
    }
    upload_stdin(call);
    let intent = if api_request.method == "GET" && items.is_empty() {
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

/// `name=value` goes into the body, and `name==value` into the address.
fn is_field(item: &Value) -> bool {
    item.text.contains('=') && !item.text.contains("==")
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
