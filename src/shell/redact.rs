//! Takes the credentials out of a command, or out of a message that quotes one.
//!
//! A credential is known by its shape, which `util::secrets` judges, or by its place in a command, which
//! the catalog of programs does. Everything here works on places in the text, so the rest stays as it was.

use std::ops::Range;

use super::programs::credentials;
use super::written::{self, Word};
use crate::util::{secrets, text};

/// Of a longer command only the start is ever shown, so only that is looked at.
const MAX_BYTES: usize = 4096;
/// How deep commands are looked for within strings, as in `ssh host "sh -c '…'"`.
const MAX_DEPTH: usize = 3;
/// A shorter credential, such as `root`, would be found in a message by chance.
const SHORTEST_REPEATED: usize = 6;

/// `text` with its credentials masked. Masking it again changes nothing.
pub fn redact(text: &str) -> String {
    secrets::mask(text, &credentials_in(text))
}

/// One line of at most `max` characters that is safe to store.
pub fn redacted_excerpt(text: &str, max: usize) -> String {
    text::excerpt(&redact(start_of(text)), max)
}

/// Redacts a message about `command`. It may quote a credential without what marks it as one.
pub fn redact_message(message: &str, command: &str) -> String {
    let command = start_of(command);
    let mut found = credentials_in(message);
    for place in credentials_in(command) {
        found.extend(repetitions(message, &command[place]));
    }
    secrets::mask(message, &found)
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}

/// Where `message` has `secret`, whole or cut short by an ellipsis.
fn repetitions(message: &str, secret: &str) -> Vec<Range<usize>> {
    if secret.len() < SHORTEST_REPEATED {
        return Vec::new();
    }
    let mut found = Vec::new();
    let beginning = &secret[..secret.ceil_char_boundary(SHORTEST_REPEATED)];
    for (start, _) in message.match_indices(beginning) {
        let shown = message[start..].split('…').next().unwrap_or_default();
        if shown.starts_with(secret) || secret.starts_with(shown) {
            found.push(start..start + shown.len().min(secret.len()));
        }
    }
    found
}

/// The places of all the credentials in `text`.
fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    find_in_script(text, 0..text.len(), 0, &mut found);
    let assigned: Vec<_> = found
        .iter()
        .filter_map(|place| assignment(text, &text[place.clone()]))
        .collect();
    found.extend(assigned);
    found.retain(|place| !is_reference(&text[place.clone()]));
    found.extend(secrets::suspects(text));
    found
}

/// `$TOKEN` and `me:$TOKEN` give nothing away.
fn is_reference(value: &str) -> bool {
    let password = value
        .split_once(':')
        .map_or(value, |(_, password)| password);
    secrets::is_placeholder(value)
        || (password.starts_with('$') && secrets::is_placeholder(password))
}

/// If a credential is given as `$NAME`, the value in an earlier `NAME=value`.
fn assignment(text: &str, credential: &str) -> Option<Range<usize>> {
    let name = credential.rsplit_once('$')?.1.trim_matches(['{', '}']);
    if name.is_empty() {
        return None;
    }
    let prefix = format!("{name}=");
    let start = text
        .match_indices(&prefix)
        .map(|(start, _)| start)
        .find(|&start| !text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_'))?;
    Some(Word::at(text, start + prefix.len()).unquoted().place())
}

/// Adds the credentials that their place gives away, in the part `script` of `text`.
fn find_in_script(text: &str, script: Range<usize>, depth: usize, found: &mut Vec<Range<usize>>) {
    let text = &text[..script.end];
    let commands = written::commands(text, script.start);
    let mut feeds_secret = false;
    // From the last command back, so that a pipeline's end is known before what feeds it.
    for command in commands.iter().rev() {
        feeds_secret =
            (feeds_secret && command.is_piped) || credentials::takes_secret_input(&command.words);
        if feeds_secret {
            found.extend(credentials::printed(&command.words));
            found.extend(inline_input(text, &command.words));
        }
        found.extend(credentials::in_arguments(&command.words));
        if depth >= MAX_DEPTH {
            continue;
        }
        // A word with a space in it may be a script of its own.
        for word in command.words.iter().filter(|word| word.text.contains(' ')) {
            find_in_script(text, script_in(word), depth + 1, found);
        }
    }
}

/// Where the script in a word is. In `--command="a b"` it starts after the quote.
fn script_in(word: &Word) -> Range<usize> {
    let mut script = word.place();
    if let Some(quote) = word.text.find(['"', '\''])
        && !word.text[..quote].contains(' ')
    {
        script.start += quote + 1;
    }
    script
}

/// The text of a command's here-string or here-document.
fn inline_input(text: &str, words: &[Word]) -> Option<Range<usize>> {
    let pair = words
        .windows(2)
        .find(|pair| pair[0].text.starts_with("<<"))?;
    let operand = pair[1];
    if pair[0].text == "<<<" {
        return Some(operand.place());
    }
    // In a stored excerpt, the line breaks have become spaces.
    let rest = &text[operand.place().end..];
    let start = operand.place().end + rest.find('\n').or_else(|| rest.find(' '))? + 1;
    let delimiter = operand
        .text
        .trim_start_matches('-')
        .trim_matches(['"', '\'']);
    let body = text[start..].split(delimiter).next()?;
    Some(start..start + body.trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::secrets::MASK;

    #[test]
    fn a_credential_is_masked_for_its_place() {
        for form in [
            "docker login -u me -p § registry.example.com",
            "sudo /usr/bin/podman login \\\n  -p '§'",
            "mysql -uroot -p§ shop",
            "docker exec db mysqldump -p'§' shop > dump.sql",
            "ssh web \"sh -c 'mysql -p§'\"",
            "sshpass -p § ssh -p 22 web",
            "curl -sSu § -b § example.com",
            "acme -u me:§ sync",
            "acme -u me -p § sync",
            "redis-cli -a § ping",
            "gh secret set X --body § --repo me/app",
            "fly secrets set A=§ B=§ -a shop",
            "dotnet user-secrets set Db §",
            "kubectl create secret generic db --from-literal=§",
            "aws configure set aws_secret_access_key §",
            "npm config set //registry.example.com/:_authToken §",
            "git config --global github.token §",
            "echo § | docker login -u me --password-stdin",
            "echo hi; echo -n \"§\" | base64 -d | gh auth login --with-token",
            "echo § | sudo -S make install",
            "gh secret set X <<< §",
            "wrangler secret put X <<'EOF'\n§\nEOF\nls",
            "echo § >> .env",
            "P=§; mysql -p\"$P\"",
            "command=mysql -p§",
            "The user's policy denies `docker login -p §` here.",
        ] {
            let expected = form.replace('§', MASK);
            assert_eq!(redact(&form.replace('§', "swordfish")), expected);
            assert_eq!(redact(&expected), expected);
        }
    }

    #[test]
    fn ordinary_commands_stay_legible() {
        for command in [
            "mkdir -p src/login && cp -p a b",
            "ssh -p 22 web",
            "docker run -u 1000:1000 --name mysql -p 3306:3306 mysql",
            "docker login ghcr.io && docker run -p 80:80 web",
            "git push -u origin main:release",
            "git log -p 3f786850e387550fdab836ed7e6dc881de23001b",
            "cargo test login -p shop-core",
            "date -u +%H:%M",
            "git config user.name Ada",
            "gh secret set X < key.txt",
            "echo $TOKEN | docker login --password-stdin",
            "curl -u me:$TOKEN example.com",
            "echo done || docker login",
        ] {
            assert_eq!(redact(command), command);
        }
    }

    #[test]
    fn a_message_loses_what_was_secret_in_its_command() {
        let command = "echo swordfish | docker login --password-stdin";
        assert_eq!(
            redact_message("`echo swordfish` or `echo swordfi…`", command),
            "`echo [masked]` or `echo [masked]…`"
        );
    }
}
