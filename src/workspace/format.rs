//! What kind of data a file holds, told from its first bytes; and how many lines it has.
//!
//! The rules use these to keep an agent from filling its context with a binary or a huge file.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::files;
use super::machine::Workspace;

/// A format that is not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pdf,
    /// An image, and what messages call it: "a PNG image".
    Image(&'static str),
    /// Anything else, and what messages call it: "a zip archive".
    Binary(&'static str),
}

/// How many lines a file has.
pub struct LineCount {
    pub count: usize,
    /// False if counting stopped before the end of the file.
    pub is_exact: bool,
}

/// The bytes with which files of each format start.
const SIGNATURES: &[(&[u8], Format)] = &[
    (b"\x89PNG", Format::Image("a PNG image")),
    (b"\xFF\xD8\xFF", Format::Image("a JPEG image")),
    (b"GIF87a", Format::Image("a GIF image")),
    (b"GIF89a", Format::Image("a GIF image")),
    (b"PK\x03\x04", Format::Binary("a zip archive")),
    (b"\x1F\x8B", Format::Binary("a gzip archive")),
    (b"\xFD7zXZ", Format::Binary("an xz archive")),
    (b"\x28\xB5\x2F\xFD", Format::Binary("a zstd archive")),
    (b"\x7FELF", Format::Binary("an ELF executable")),
    (b"\xCF\xFA\xED\xFE", Format::Binary("a Mach-O executable")),
    (b"\0asm", Format::Binary("a WebAssembly module")),
    (b"SQLite format 3\0", Format::Binary("an SQLite database")),
];
const PDF_HEADER: &[u8] = b"%PDF-";

/// Files with these extensions are taken for text, and are not even opened.
const SOURCE_EXTENSIONS: &[&str] = &[
    "py", "rs", "js", "jsx", "ts", "tsx", "go", "java", "kt", "c", "h", "cc", "cpp", "hpp", "cs",
    "rb", "php", "swift", "sh", "md", "rst", "toml", "yaml", "yml", "json", "css",
];
const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "bmp"];

/// How much of a file is looked at. PDF readers look this far for the header.
const SAMPLE_BYTES: u64 = 1024;
/// No more than this is read for the sake of counting lines.
const MAX_COUNTED_BYTES: u64 = 256 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Whether `path` has one of the `extensions`, in whatever case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| {
        extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// Whether `path` is named like source code, or like other text that people edit.
pub fn is_source(path: &Path) -> bool {
    has_extension(path, SOURCE_EXTENSIONS)
}

impl Workspace {
    /// The file's format. It is `None` for text, and for anything but a regular file.
    pub fn binary_format(&self, path: &Path) -> Option<Format> {
        if !self.is_present() || is_source(path) {
            return None;
        }
        let (start, _) = files::read_start(path, SAMPLE_BYTES).ok()?;
        if is_pdf(path, &start) {
            return Some(Format::Pdf);
        }
        for (signature, format) in SIGNATURES {
            if start.starts_with(signature) {
                return Some(*format);
            }
        }
        if !looks_binary(&start) {
            return None;
        }
        if has_extension(path, IMAGE_EXTENSIONS) {
            return Some(Format::Image("an image"));
        }
        Some(Format::Binary("a binary file"))
    }

    /// Counts lines until there are more than `enough`.
    pub fn count_lines(&self, path: &Path, enough: usize) -> Option<LineCount> {
        if !self.is_present() {
            return None;
        }
        let (file, metadata) = files::open_regular(path).ok()?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file.take(MAX_COUNTED_BYTES));
        let mut count = 0;
        while count <= enough && reader.skip_until(b'\n').ok()? > 0 {
            count += 1;
        }
        let is_exact = count <= enough && metadata.len() <= MAX_COUNTED_BYTES;
        Some(LineCount { count, is_exact })
    }
}

fn is_pdf(path: &Path, start: &[u8]) -> bool {
    if start.starts_with(PDF_HEADER) {
        return true;
    }
    // The header may follow other bytes, but so may it in a text about PDFs.
    has_extension(path, &["pdf"]) && files::contains_bytes(start, PDF_HEADER)
}

fn looks_binary(start: &[u8]) -> bool {
    let is_utf16 = start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF");
    if is_utf16 || !start.contains(&0) {
        return false;
    }
    // A stray NUL does not make a log binary: over 1% of the bytes must be control characters.
    let controls = start.iter().filter(|&&byte| byte < b'\t').count();
    controls * 100 > start.len()
}
