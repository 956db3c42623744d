use std::path::{Path, PathBuf};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::advice::as_with;
use crate::analysis::{Context, advice};
use crate::model::{Action, Call, Effect, EffectKind, Lines, Read, Run, Target, View};
use crate::util::text::{self, among};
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

const MAX_FILES: usize = 50;
/// So few bytes are a look at the signature.
const SIGNATURE_BYTES: u32 = 64;
/// Read tools that show PDFs may show these too, and say so themselves if not.
const RICH_MEDIA: &[&str] = &[
    "doc", "docx", "xls", "xlsx", "pptx", "mp3", "wav", "aac", "flac", "ogg", "mp4", "mov",
];

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && views(cx).next().is_some() {
        return Some(Finding::not_judged());
    }
    let call = cx.before()?;
    views(cx).take(MAX_FILES).find_map(|(path, read, run)| {
        let format = cx.workspace().binary_format(path)?;
        let is_rewritten = cx
            .effects()
            .writes()
            .any(|write| write.target.paths().contains(path));
        let finding = match format {
            _ if is_rewritten || !prints_raw(cx, call, format, path, read, run) => return None,
            Format::Pdf => Finding::deny(
                format!("{} is a PDF, which cannot be read as text.", cx.show(path)),
                "read its Markdown copy in .toolrail/documents/.",
            )
            .with(Act::Convert {
                pdf: path.clone(),
                tell,
            }),
            Format::Image(name) | Format::Binary(name) => {
                let size = text::size(cx.workspace().metadata(&cx.workspace().real(path))?.len());
                let next = match format {
                    Format::Image(_) if cx.host().reads_images => {
                        "open it with the tool that shows images.".into()
                    }
                    _ => format!(
                        "use a program made for it{}.",
                        as_with(
                            cx,
                            ", or see its start with",
                            &format!("od -c -N 256 {}", cx.word(path))
                        )
                    ),
                };
                Finding::deny(
                    format!("{} is {name} of {size}, not text.", cx.show(path)),
                    next,
                )
            }
        };
        Some(finding.about([cx.show(path)]))
    })
}

/// The files whose content may come before the model as it is, each with the program that reads it.
fn views<'a>(cx: &Context<'a>) -> impl Iterator<Item = (&'a PathBuf, &'a Read, Option<&'a Run>)> {
    let effects = cx.effects();
    let view = move |effect: &'a Effect| {
        let EffectKind::Read(read) = &effect.kind else {
            return None;
        };
        let run = effect.by.and_then(|index| effects.run_at(index));
        let may_show = match read.view {
            View::Shown => true,
            View::Matches => matches!(read.target, Target::Path(_)),
            // What a script does with a file that it has opened is not followed.
            View::Hidden => read.lines == Lines::Some && run.is_some_and(is_interpreter),
            View::Encoded | View::Uploaded => false,
        };
        may_show.then(|| {
            read.target
                .paths()
                .iter()
                .map(move |path| (path, read, run))
        })
    };
    let list = if cx.is_before_call() {
        &effects.list[..]
    } else {
        &[]
    };
    list.iter()
        .filter_map(view)
        .flatten()
        .filter(|(path, ..)| !format::is_source(path))
}

fn is_interpreter(run: &Run) -> bool {
    run.program.starts_with("python") || among(&run.program, "node deno ruby perl")
}

fn prints_raw(
    cx: &Context,
    call: &Call,
    format: Format,
    path: &Path,
    read: &Read,
    run: Option<&Run>,
) -> bool {
    let host = cx.host();
    let script = match &call.action {
        Action::Read { .. } => {
            return match format {
                Format::Pdf => !host.reads_pdf,
                Format::Image(_) => !host.reads_images,
                Format::Binary(_) => !(host.reads_pdf && format::has_extension(path, RICH_MEDIA)),
            };
        }
        Action::Code { source } => Some(source),
        Action::Shell(shell) => Some(&shell.command).filter(|_| run.is_some_and(is_interpreter)),
        _ => None,
    };
    let makes_printable = |run: &Run| {
        among(&run.program, "strings tr iconv")
            || run.program == "cat" && run.args.iter().any(|word| among(&word.text, "-v -A -e -t"))
    };
    match script {
        Some(script) => format == Format::Pdf && only_prints(script),
        None if run.is_some_and(|run| run.program == "diff" || wants_signature(run)) => false,
        None => {
            format == Format::Pdf
                || read.view == View::Shown && !cx.effects().runs().any(makes_printable)
        }
    }
}

/// `head -c 8`
fn wants_signature(run: &Run) -> bool {
    let line = run.line();
    let count = line
        .split_once(" -c")
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<u32>().ok());
    among(&run.program, "head tail") && count.is_some_and(|count| count <= SIGNATURE_BYTES)
}

/// Whether a script prints, and has no library with which to make sense of a PDF first.
fn only_prints(script: &str) -> bool {
    const PLAIN: &str = "import require from as sys os io re pathlib Path node fs readFileSync";
    let imports = script
        .match_indices("import ")
        .chain(script.match_indices("require("));
    let mut names = imports
        .filter_map(|(at, _)| script[at..].split([';', '\n', ')']).next())
        .flat_map(|import| import.split(|c: char| !c.is_alphanumeric()));
    let has = |marks: &[&str]| marks.iter().any(|mark| script.contains(mark));
    has(&["print", "console.log", "stdout"])
        && !has(&["len(", ".length", "base64"])
        && names.all(|name| name.is_empty() || among(name, PLAIN))
}

fn tell(cx: &Context, pdf: &Path, converted: Result<PathBuf, Failure>) -> (String, String) {
    let look = if cx.host().reads_pdf {
        "open it with the read tool, which shows pages, or "
    } else {
        ""
    };
    let (what, next) = match converted {
        Ok(markdown) => (
            format!(
                "is a PDF. Its text is now in {}, with a heading for each page",
                cx.show(&markdown)
            ),
            format!(
                "read that file{}.",
                as_with(cx, ", as with", &advice::viewing_command(cx, &markdown))
            ),
        ),
        Err(Failure::Damaged) => (
            "is a damaged PDF, from which no text could be taken".into(),
            "download it again, or ask the user for another copy.".into(),
        ),
        Err(Failure::Encrypted) => (
            "is an encrypted PDF".into(),
            "ask the user for a copy that needs no password.".into(),
        ),
        Err(Failure::NoText) => (
            "is a PDF with no text, only images".into(),
            format!("{look}run an OCR program on it."),
        ),
        Err(Failure::TooLong) => (
            format!(
                "is a PDF that could not be converted in {} seconds",
                pdf::TIME_LIMIT.as_secs()
            ),
            format!("{look}extract a few pages at a time with a PDF tool."),
        ),
        Err(Failure::Io(error)) => (
            format!("is a PDF, and converting it failed: {error}"),
            format!("{look}extract its text with a PDF tool such as pdftotext."),
        ),
    };
    (format!("{} {what}.", cx.show(pdf)), next)
}
