//! The pose formats that are text, one file each.

mod bvh;
mod columns;
mod deeplabcut;
mod grid;
mod headerless;
mod json;
mod json_person;
mod json_tree;
mod long;
mod ntu;
mod sheet;
mod timing;
mod tst;
mod ultralytics;
mod wide;

use fallscope_core::limits;

use super::PoseFile;
use crate::{Error, Input, Result, table::Preview};

/// A reader's answer; `Ok(None)` is "not my format".
type Reading = Result<Option<PoseFile>>;

/// A file without its byte-order mark.
#[derive(Clone, Copy)]
struct Text<'a> {
    bytes: &'a [u8],
    /// The name of a recording that the file does not name.
    stem: &'a str,
}

impl<'a> Text<'a> {
    /// The lines that are not blank, trimmed, with their numbers.
    fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let lines = (1..).zip(crate::labels::split_lines(self.bytes));
        lines.map(|(number, line)| Line { number, text: line.trim_ascii() }).filter(|line| !line.text.is_empty())
    }
}

/// One line of a format whose fields are set apart by white space.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a [u8],
}

impl<'a> Line<'a> {
    fn words(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }

    /// Replaces `numbers` with the line's.
    fn numbers(self, numbers: &mut Vec<f32>) -> Result<()> {
        numbers.clear();
        for word in self.words() {
            let fault =
                || self.error(format!("`{}` is not a number", crate::table::excerpt(&String::from_utf8_lossy(word))));
            numbers.push(fast_float2::parse(word).map_err(|_| fault())?);
        }
        Ok(())
    }

    fn place(self, error: Error) -> Error {
        error.at(format!("line {}", self.number))
    }

    fn error(self, cause: impl std::fmt::Display) -> Error {
        self.place(Error::new(cause))
    }
}

fn whole(word: &[u8]) -> Option<u64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Reads a text file of poses, recognising its format by content. `Ok(None)` means that it is no pose file.
pub fn read(input: &Input, bytes: &[u8]) -> Reading {
    let text = Text { bytes: bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), stem: input.stem() };
    let readers: [fn(Text) -> Reading; 4] = [json::read, bvh::read, ntu::read, ultralytics::read];
    readers.iter().find_map(|read| read(text).transpose()).or_else(|| read_table(input).transpose()).transpose()
}

/// Reads only the formats that are tables, a stretch of the file at a time.
pub fn read_table(input: &Input) -> Reading {
    input.check_size(limits::TEXT_BYTES)?;
    let preview = Preview::of(&input.head(Preview::BYTES)?);
    let readers: [fn(&Input, &Preview) -> Reading; 5] =
        [deeplabcut::read, wide::read, long::read, tst::read, headerless::read];
    readers.iter().find_map(|read| read(input, &preview).transpose()).transpose()
}
