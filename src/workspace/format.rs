//! What a file holds, told from its first bytes; and how many lines it has.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::{Workspace, files};
use crate::util::text::among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pdf,
    /// Each with its name: "a PNG image".
    Image(&'static str),
    Binary(&'static str),
}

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

/// Files with these extensions are not even opened.
const SOURCE: &str = "py rs js jsx ts tsx go java kt c h cc cpp hpp cs rb php swift sh md rst toml yaml yml json css";
/// PDF readers look this far for the header.
const SAMPLE_BYTES: u64 = 1024;
/// No more than this is read for the sake of a count.
const COUNTED_BYTES: u64 = 256 << 20;

pub fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension()
        .is_some_and(|it| among(&it.to_string_lossy().to_ascii_lowercase(), extensions))
}

pub fn is_source(path: &Path) -> bool {
    has_extension(path, SOURCE)
}

impl Workspace {
    /// `None` for text, and for anything but a regular file.
    pub fn binary_format(&self, path: &Path) -> Option<Format> {
        if !self.present || is_source(path) {
            return None;
        }
        let (start, _) = files::read_start(path, SAMPLE_BYTES).ok()?;
        let has_late_header =
            || has_extension(path, "pdf") && start.windows(5).any(|it| it == b"%PDF-");
        if start.starts_with(b"%PDF-") || has_late_header() {
            return Some(Format::Pdf);
        }
        if let Some((_, format)) = SIGNATURES
            .iter()
            .find(|(signature, _)| start.starts_with(signature))
        {
            return Some(*format);
        }
        let is_utf16 = start.starts_with(b"\xFF\xFE") || start.starts_with(b"\xFE\xFF");
        // A stray NUL does not make a log binary.
        let controls = start.iter().filter(|&&byte| byte < b'\t').count();
        let is_binary = !is_utf16 && start.contains(&0) && controls * 100 > start.len();
        is_binary.then(|| match path {
            _ if has_extension(path, "png jpg jpeg gif webp bmp") => Format::Image("an image"),
            _ => Format::Binary("a binary file"),
        })
    }

    /// Counts until there are more than `enough`. Also tells whether it came to the file's end.
    pub fn count_lines(&self, path: &Path, enough: usize) -> Option<(usize, bool)> {
        let (file, metadata) = self.present.then(|| files::open_regular(path).ok())??;
        let (mut reader, mut count) = (
            BufReader::with_capacity(1 << 16, file.take(COUNTED_BYTES)),
            0,
        );
        while count <= enough && reader.skip_until(b'\n').ok()? > 0 {
            count += 1;
        }
        Some((count, count <= enough && metadata.len() <= COUNTED_BYTES))
    }
}
