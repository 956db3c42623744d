//! Keeps the raw bytes of a PDF, an image or another binary file from the model.
//!
//! The call is refused. For a PDF the engine also makes a Markdown copy, and
//! [`describe_conversion`] then words the answer, which points the agent to that copy.

use std::path::{Path, PathBuf};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::{Context, advice};
use crate::model::{Action, Call, EffectKind, Effects, Lines, Read, Role, Run, Target, View};
use crate::util::text;
use crate::workspace::format::{self, Format};
use crate::workspace::pdf::{self, Failure};

pub static RULE: Rule = Rule {
    id: "document",
    summary: "Converts a PDF that is about to be read as text, and refuses to print other binary files.",
    explanation: "A PDF given to `cat`, `head`, `strings`, `grep`, a plain one-line script or a read tool that cannot \
        show it becomes Markdown with a heading for each page, and the answer names that file. It is kept for a week in \
        the self-ignoring `.toolrail/documents/`, by content. `pdftotext` does the work if it is installed, else a \
        built-in converter; each has eight seconds. There is no OCR. Other binary files are refused with their type \
        and size; dumping one with `xxd` or `strings` passes. The type is told from the content, except that files \
        named like source code are taken to be text.",
    fires: &["cat paper.pdf", "head logo.png"],
    passes: &[
        "cat README.md",
        "cat paper.pdf > copy.pdf",
        "xxd logo.png | head",
    ],
    check,
    ..Rule::DEFAULTS
};

/// Further files of one call are not looked at.
const MAX_FILES: usize = 50;

/// Read tools that show PDFs may show these too, and say so themselves if they cannot.
const RICH_MEDIA: &[&str] = &[
    "doc", "docx", "xls", "xlsx", "pptx", "mp3", "wav", "aac", "flac", "ogg", "mp4", "mov",
];

/// A script with one of these prints something.
const PRINTING_MARKS: &[&str] = &["print", "console.log", "stdout"];
/// A script with one of these prints a file's size or an encoding of it, and not its bytes.
const MEASURING_MARKS: &[&str] = &["len(", ".length", "base64"];
/// The words of an import that brings in nothing which could make sense of a PDF.
#[rustfmt::skip]
const PLAIN_IMPORT_WORDS: &[&str] = &[
    "import", "require", "from", "as", "sys", "os", "io", "re", "pathlib", "Path", "node", "fs",
    "readFileSync",
];

/// A file whose content may come before the model as it is.
struct ShownFile<'a> {
    path: &'a Path,
    view: View,
    /// The program that reads it. A file tool's read has none.
    reader: Option<&'a Run>,
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    if cx.lacks_disk() && shown_files(cx.effects()).next().is_some() {
        return Some(Finding::not_judged());
    }
    shown_files(cx.effects())
        .take(MAX_FILES)
        .find_map(|file| check_file(cx, call, &file))
}

fn check_file(cx: &Context, call: &Call, file: &ShownFile) -> Option<Finding> {
    let path = file.path;
    let format = cx.workspace().binary_format(path)?;
    // What is on the disk now says nothing about a file that this call writes.
    if cx.effects().writes_to(path) || !prints_raw_bytes(cx, call, file, format) {
        return None;
    }
    let finding = match format {
        Format::Pdf => pdf_refusal(cx, path),
        Format::Image(name) | Format::Binary(name) => binary_refusal(cx, path, format, name)?,
    };
    Some(finding.about([cx.show(path)]))
}

/// The files that the call may show, except those that are named like source code.
fn shown_files(effects: &Effects) -> impl Iterator<Item = ShownFile<'_>> {
    let reads = effects.list.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Read(read) => Some((read, effects.cause_of(effect))),
        _ => None,
    });
    reads
        .filter(|(read, reader)| may_show(read, *reader))
        .flat_map(|(read, reader)| {
            let view = read.view;
            let paths = read.target.paths().iter();
            paths.map(move |path| ShownFile { path, view, reader })
        })
        .filter(|file| !format::is_source(file.path))
}

fn may_show(read: &Read, reader: Option<&Run>) -> bool {
    match read.view {
        View::Shown => true,
        View::Matches => matches!(read.target, Target::Path(_)),
        // What a script does with a file that it has opened is not followed.
        View::Hidden => read.lines == Lines::Some && reader.is_some_and(is_interpreter),
        View::Encoded | View::Uploaded => false,
    }
}

fn is_interpreter(run: &Run) -> bool {
    run.has_role(Role::InterpretsScripts)
}

fn prints_raw_bytes(cx: &Context, call: &Call, file: &ShownFile, format: Format) -> bool {
    if matches!(call.action, Action::Read { .. }) {
        return !read_tool_shows(cx, file.path, format);
    }
    if let Some(script) = script_that_reads(call, file) {
        return format == Format::Pdf && only_prints(script);
    }
    if let Some(reader) = file.reader
        && reader.has_role(Role::SparesBinaryContent)
    {
        return false;
    }
    // A PDF's text is compressed, so neither `strings` nor a search finds it.
    if format == Format::Pdf {
        return true;
    }
    file.view == View::Shown && !cx.effects().has_role(Role::MakesPrintable)
}

/// Whether the host's read tool can present such a file by itself.
fn read_tool_shows(cx: &Context, path: &Path, format: Format) -> bool {
    let host = cx.host();
    match format {
        Format::Pdf => host.reads_pdf,
        Format::Image(_) => host.reads_images,
        Format::Binary(_) => host.reads_pdf && format::has_extension(path, RICH_MEDIA),
    }
}

/// The text that holds the script, if it is a script that opens the file.
fn script_that_reads<'a>(call: &'a Call, file: &ShownFile) -> Option<&'a str> {
    match &call.action {
        Action::Code { source } => Some(source),
        Action::Shell(shell) if file.reader.is_some_and(is_interpreter) => Some(&shell.command),
        _ => None,
    }
}

/// Whether a script prints, and has no library with which to make sense of a PDF first.
fn only_prints(script: &str) -> bool {
    PRINTING_MARKS.iter().any(|mark| script.contains(mark))
        && !MEASURING_MARKS.iter().any(|mark| script.contains(mark))
        && import_words(script).all(|word| PLAIN_IMPORT_WORDS.contains(&word))
}

/// The words of a script's imports, in Python or JavaScript.
fn import_words(script: &str) -> impl Iterator<Item = &str> {
    script
        .match_indices("import ")
        .chain(script.match_indices("require("))
        .filter_map(|(at, _)| script[at..].split([';', '\n', ')']).next())
        .flat_map(|import| import.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
}

/// `name` says what the file is, as in "a PNG image".
fn binary_refusal(cx: &Context, path: &Path, format: Format, name: &str) -> Option<Finding> {
    let metadata = cx.workspace().metadata(&cx.workspace().real(path))?;
    let size = text::size(metadata.len());
    let what = format!("{} is {name} of {size}, not text.", cx.show(path));
    if matches!(format, Format::Image(_)) && cx.host().reads_images {
        return Some(Finding::deny(
            what,
            "open it with the tool that shows images.",
        ));
    }
    let file = cx.word(path);
    let dump = cx.dialect().choose(
        format!("od -c -N 256 {file}"),
        format!("Format-Hex -LiteralPath {file} | Select-Object -First 16"),
    );
    let or_dump = advice::if_allowed(cx, ", or see its start with", &dump);
    Some(Finding::deny(
        what,
        format!("use a program made for it{or_dump}."),
    ))
}

/// This wording stands only where nothing is converted, as in a dry run.
fn pdf_refusal(cx: &Context, path: &Path) -> Finding {
    let refusal = Finding::deny(
        format!("{} is a PDF, which cannot be read as text.", cx.show(path)),
        "read its Markdown copy in .toolrail/documents/.",
    );
    refusal.with(Act::Convert {
        pdf: path.to_owned(),
        tell: describe_conversion,
    })
}

/// What came of converting a PDF, and what to do next.
fn describe_conversion(
    cx: &Context,
    pdf: &Path,
    converted: Result<PathBuf, Failure>,
) -> (String, String) {
    let file = cx.show(pdf);
    let look_or = if cx.host().reads_pdf {
        "open it with the read tool, which shows pages, or "
    } else {
        ""
    };
    match converted {
        Ok(markdown) => (
            format!(
                "{file} is a PDF. Its text is now in {}, with a heading for each page.",
                cx.show(&markdown)
            ),
            format!("read that file{}.", advice::how_to_view(cx, &markdown)),
        ),
        Err(Failure::Damaged) => (
            format!("{file} is a damaged PDF, from which no text could be taken."),
            "download it again, or ask the user for another copy.".into(),
        ),
        Err(Failure::Encrypted) => (
            format!("{file} is an encrypted PDF."),
            "ask the user for a copy that needs no password.".into(),
        ),
        Err(Failure::NoText) => (
            format!("{file} is a PDF with no text, only images."),
            format!("{look_or}run an OCR program on it."),
        ),
        Err(Failure::TooLong) => (
            format!(
                "{file} is a PDF that could not be converted in {} seconds.",
                pdf::TIME_LIMIT.as_secs()
            ),
            format!("{look_or}extract a few pages at a time with a PDF tool."),
        ),
        Err(Failure::Io(error)) => (
            format!("{file} is a PDF, and converting it failed: {error}."),
            format!("{look_or}extract its text with a PDF tool such as pdftotext."),
        ),
    }
}
