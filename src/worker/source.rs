//! The browser's files as the readers' inputs. They are read in slices, so their size takes no memory.

use std::{
    cell::RefCell,
    io::{self, Write},
    mem,
};

use fallscope_pipeline::open::{Input, Source};
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync};

use crate::{
    browser::{buffers::free, describe},
    messages::PageFile,
};

/// Each read is a round trip to another process, so it fetches at least this many bytes, and twice as many as the one
/// before if it goes on from there.
const LEAST: usize = 64 << 10;
/// A file of up to this many bytes is fetched whole.
const SMALL: usize = 1 << 20;
/// The most bytes of a read, which are briefly in memory more than once.
const MOST: usize = 4 << 20;

/// The bytes that the last read fetched.
#[derive(Default)]
struct Fetched {
    file: Option<Blob>,
    start: u64,
    bytes: Vec<u8>,
}

thread_local! {
    static FETCHED: RefCell<Fetched> = RefCell::default();
}

struct BrowserFile(Blob);

impl BrowserFile {
    fn fetch(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let (start, end) = (offset as f64, (offset + bytes.len() as u64) as f64);
        let buffer = self
            .0
            .slice_with_f64_and_f64(start, end)
            .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice))
            .map_err(|thrown| {
                io::Error::other(format!("it may have changed since it was opened ({})", describe(thrown)))
            })?;
        if buffer.byte_length() as usize != bytes.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Uint8Array::new(&buffer).copy_to(bytes);
        free(&buffer);
        Ok(())
    }
}

impl Source for BrowserFile {
    fn len(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        FETCHED.with_borrow_mut(|fetched| {
            while !buffer.is_empty() {
                let within = offset.checked_sub(fetched.start).filter(|_| fetched.file.as_ref() == Some(&self.0));
                let length = fetched.bytes.len() as u64;
                if let Some(within) = within.filter(|&within| within < length) {
                    offset += buffer.write(&fetched.bytes[within as usize..])? as u64;
                    continue;
                }
                let ahead = if within == Some(length) { 2 * fetched.bytes.len() } else { 0 };
                let least = if self.len() <= SMALL as u64 { SMALL } else { LEAST };
                let wanted = buffer.len().max(ahead).clamp(least, MOST) as u64;
                let mut bytes = mem::take(fetched).bytes;
                bytes.resize(wanted.min(self.len() - offset) as usize, 0);
                self.fetch(offset, &mut bytes)?;
                *fetched = Fetched { file: Some(self.0.clone()), start: offset, bytes };
            }
            Ok(())
        })
    }
}

impl PageFile {
    /// The file as the readers take it.
    pub(super) fn input(&self) -> Input {
        self.over(BrowserFile(self.blob.clone()))
    }

    fn over(&self, source: impl Source + 'static) -> Input {
        let input = Input::new(&self.path, source);
        if self.path.contains('/') { input.found() } else { input }
    }
}

/// Files as the readers take them. Up to 64 MB of the smaller ones are read whole and many at a time, which saves
/// round trips and overlaps the rest.
pub async fn inputs(files: &[PageFile]) -> Vec<Input> {
    const AT_ONCE: usize = 64;
    let (mut inputs, mut room) = (Vec::new(), 64e6);
    for batch in files.chunks(AT_ONCE) {
        let mut start = |file: &PageFile| {
            let size = Some(file.blob.size()).filter(|&size| size <= room / 2.0)?;
            room -= size;
            Some(JsFuture::from(file.blob.array_buffer()))
        };
        let reads: Vec<_> = batch.iter().map(&mut start).collect();
        for (file, read) in batch.iter().zip(reads) {
            // A file that fails here fails again when a reader asks for it, which then reports it.
            let bytes = if let Some(read) = read { read.await.ok() } else { None };
            inputs.push(match bytes.map(ArrayBuffer::from) {
                Some(bytes) => {
                    let input = file.over(Uint8Array::new(&bytes).to_vec());
                    free(&bytes);
                    input
                }
                None => file.input(),
            });
        }
    }
    inputs
}
