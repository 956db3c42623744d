//! What all network clients have in common: reaching an address, sending files, and naming the file
//! in which an answer is saved.

use crate::model::{Nature, View};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};
use crate::util::url;

/// Whether a request may change anything at the other end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Fetch,
    Send,
}

/// Reaches each address, and returns the answer. That counts as downloaded, and so as unfit to be
/// piped into a shell, unless it comes from this machine.
pub fn request(call: &mut Invocation, addresses: &[Value], intent: Intent) -> Stream {
    for address in addresses {
        call.interpreter.reach(&with_scheme(&address.text));
    }
    let is_local = addresses.iter().all(is_on_this_machine);
    if intent == Intent::Send {
        call.run().nature = Nature::Opaque;
    } else if is_local {
        // It is most likely asking whether a server has come up.
        call.run().nature = Nature::Status;
    }
    Stream {
        downloaded: !is_local,
        ..Stream::unknown()
    }
}

/// Clients assume `http://` where no scheme is given. A leading variable may hold one.
fn with_scheme(address: &str) -> Value {
    if address.contains("://") || address.starts_with('$') {
        Value::known(address)
    } else {
        Value::known(format!("http://{address}"))
    }
}

fn is_on_this_machine(address: &Value) -> bool {
    url::host(&address.text).is_some_and(|host| url::is_loopback(&host))
}

/// Sends a file, which may be a name for standard input.
pub fn upload(call: &mut Invocation, file: &Value) {
    match file.text.as_str() {
        "-" | "/dev/stdin" => upload_stdin(call),
        _ => call.interpreter.upload(file),
    }
}

pub fn upload_stdin(call: &mut Invocation) {
    let stdin = call.take_stdin();
    call.interpreter.deliver(&stdin, Some(View::Uploaded));
}

/// Sends the files whose content was substituted into a body, as in `-d "$(cat .env)"`.
pub fn upload_substituted(call: &mut Invocation, body: &Value) {
    if let Some(content) = &body.holds {
        call.interpreter.deliver(content, Some(View::Uploaded));
    }
}

pub fn is_stdout(file: &Value) -> bool {
    matches!(file.text.as_str(), "-" | "/dev/stdout")
}

/// The file in `dir` that a download is saved as, when it is named after its address.
pub fn saved_as(address: &Value, dir: Option<&Value>) -> Value {
    let without_query = address.text.split(['?', '#']).next().unwrap_or_default();
    let without_scheme = without_query
        .split_once("://")
        .map_or(without_query, |(_, rest)| rest);
    let name = match without_scheme.rsplit_once('/') {
        Some((_, name)) if !name.is_empty() => name,
        _ => "index.html",
    };
    let file = Value {
        unknown: name.contains('$'),
        ..Value::known(name)
    };
    in_folder(dir, file)
}

/// `dir/file`, or `file` alone if no folder is given.
pub fn in_folder(dir: Option<&Value>, file: Value) -> Value {
    match dir {
        Some(dir) => Value::join(&[dir.clone(), file], "/"),
        None => file,
    }
}
