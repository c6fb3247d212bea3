//! The file that the readers take turns to look at.

use std::cell::OnceCell;

use super::LabelError;
use crate::table::Preview;

/// Text without its byte-order mark.
pub(super) struct File<'a> {
    pub path: &'a str,
    pub bytes: &'a [u8],
    preview: OnceCell<Preview>,
}

impl<'a> File<'a> {
    /// `None` for binary data.
    pub fn of_text(path: &'a str, bytes: &'a [u8]) -> Result<Option<Self>, LabelError> {
        if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(LabelError::new("the text is UTF-16; save the file as UTF-8"));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_binary = bytes.iter().take(1024).any(|&byte| byte < b'\t');
        Ok((!is_binary).then(|| Self { path, bytes, preview: OnceCell::new() }))
    }

    pub fn with_bytes<'b>(&'b self, bytes: &'b [u8]) -> File<'b> {
        File { path: self.path, bytes, preview: OnceCell::new() }
    }

    pub fn preview(&self) -> &Preview {
        self.preview.get_or_init(|| Preview::of(self.bytes))
    }

    pub fn stem(&self) -> &'a str {
        stem(self.path)
    }

    pub fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(self.bytes, text.as_bytes()).is_some()
    }

    pub fn text(&self) -> Result<&'a str, LabelError> {
        str::from_utf8(self.bytes).map_err(|error| {
            let line = 1 + memchr::memchr_iter(b'\n', &self.bytes[..error.valid_up_to()]).count();
            LabelError::at(line, "the text is not UTF-8; save the file as UTF-8")
        })
    }

    /// The lines that say something, trimmed, with their numbers.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let trimmed = split_lines(self.bytes).map(<[u8]>::trim_ascii);
        (1..).zip(trimmed).filter(|(_, line)| !line.is_empty() && !line.starts_with(b"#"))
    }
}

/// The first line with its line end, which may be LF, CRLF or CR.
pub(super) fn first_line(bytes: &[u8]) -> &[u8] {
    let end = memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |at| at + 1);
    &bytes[..end + usize::from(bytes[..end].ends_with(b"\r") && bytes.get(end) == Some(&b'\n'))]
}

/// The lines with their line ends.
pub(crate) fn split_lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..first_line(bytes).len()).filter(|line| !line.is_empty()))
}

/// A table whose columns are set apart by spaces, as one that the table reader splits.
pub(super) fn spaces_to_tabs(bytes: &[u8]) -> Vec<u8> {
    let mut table = Vec::with_capacity(bytes.len() + 1);
    for line in split_lines(bytes).map(<[u8]>::trim_ascii) {
        let words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty() && !line.starts_with(b"#"));
        for (column, word) in words.enumerate() {
            table.extend((column > 0).then_some(b'\t'));
            table.extend_from_slice(word);
        }
        table.push(b'\n');
    }
    table
}

/// The last part of a path from any system, or of a URL.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A file's name without its extension. The `.2` of `take.2` is no extension.
pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    let name = name.trim_suffix(".gz");
    let is_extension = |text: &str| text.len() <= 6 && text.starts_with(|c: char| c.is_ascii_alphabetic());
    name.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && is_extension(end)).map_or(name, |(stem, _)| stem)
}

/// The stem of the media file that a URL names.
pub(super) fn url_stem(url: &str) -> String {
    stem(&percent_encoding::percent_decode_str(url).decode_utf8_lossy()).to_owned()
}
