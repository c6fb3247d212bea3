//! Reading at any offset of deflated data. The inflater's state is saved every few megabytes on the way, and a read
//! that goes back starts from the nearest saved state.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
};

use super::{gzip, inflater::Inflater};
use crate::{Error, Input, Result, Source};

/// Bytes inflated at a time.
const BLOCK: usize = 128 << 10;
/// Bytes kept behind the position, so that a short step back costs nothing.
const HISTORY: usize = 2 << 20;
/// The most bytes between saved states, of 47 KB each: 19 MB for the 3.4 GB SAFER pickle.
const SPACING: u64 = 8 << 20;
/// The states saved for a smaller archive, so that going back costs as small a share of it.
const STATES: u64 = 400;

/// What comes after the deflated data.
#[derive(Clone, Copy)]
pub enum Ending {
    /// A zip entry: the directory gives the checksum and the length.
    Known { crc: u32, length: u64 },
    /// A gzip trailer, and perhaps another member.
    Gzip,
}

/// A place in the deflated data from which inflating can go on.
#[derive(Clone)]
struct Place {
    state: Inflater,
    consumed: u64,
    produced: u64,
    crc: crc32fast::Hasher,
    ended: bool,
}

impl Place {
    fn new(consumed: u64, produced: u64) -> Self {
        Self { state: Inflater::new(), consumed, produced, crc: crc32fast::Hasher::new(), ended: false }
    }
}

/// One stream of deflated data, with what has been learnt of it.
pub struct Stream {
    packed: Input,
    ending: Ending,
    saved: Vec<Place>,
    /// Packed bytes between saved states.
    spacing: u64,
    /// The place reached, and the bytes that lead up to it.
    live: Option<(Place, Vec<u8>)>,
}

fn damaged(offset: u64) -> Error {
    Error::new("the compressed data is damaged").at(format!("byte {offset}")).remedy("copy or download it again")
}

impl Stream {
    /// `packed` is all or part of an archive of `archive_bytes`.
    pub fn new(packed: Input, ending: Ending, archive_bytes: u64) -> Self {
        Self { packed, ending, saved: Vec::new(), spacing: (archive_bytes / STATES).max(BLOCK as u64), live: None }
    }

    /// Inflates one more block. Gives the bytes consumed and produced so far, and whether that is all.
    pub fn advance(&mut self) -> Result<(u64, u64, bool)> {
        let (mut place, mut recent) = self.live.take().unwrap_or_else(|| (Place::new(0, 0), Vec::new()));
        if recent.len() >= 4 * HISTORY {
            recent.drain(..recent.len() - HISTORY);
        }
        let mut packed = vec![0; (self.packed.len() - place.consumed).min(BLOCK as u64) as usize];
        self.packed.read_at(place.consumed, &mut packed)?;
        let room = match self.ending {
            Ending::Known { length, .. } => (length - place.produced).saturating_add(1).min(2 * BLOCK as u64) as usize,
            Ending::Gzip => 2 * BLOCK,
        };
        let old = recent.len();
        recent.resize(old + room, 0);
        let step = place.state.step(&packed, &mut recent[old..]);
        recent.truncate(old + step.produced);
        place.crc.update(&recent[old..]);
        place.consumed += step.consumed as u64;
        place.produced += step.produced as u64;
        let is_too_long = matches!(self.ending, Ending::Known { length, .. } if place.produced > length);
        if step.is_damaged || is_too_long {
            return Err(damaged(place.consumed));
        } else if step.ended {
            self.finish(&mut place)?;
        } else if step.consumed + step.produced == 0 {
            return Err(Error::cut_short(self.packed.len()));
        }
        let (consumed, produced) = self.saved.last().map_or((0, 0), |last| (last.consumed, last.produced));
        if (place.produced >= produced + SPACING || place.consumed >= consumed + self.spacing) && !place.ended {
            self.saved.push(place.clone());
        }
        let reached = (place.consumed, place.produced, place.ended);
        self.live = Some((place, recent));
        Ok(reached)
    }

    /// Checks the checksum, and moves on to the next member of a gzip file.
    fn finish(&self, place: &mut Place) -> Result<()> {
        let (crc, next) = match self.ending {
            Ending::Known { length, .. } if length != place.produced => return Err(damaged(place.consumed)),
            Ending::Known { crc, .. } => (crc, None),
            Ending::Gzip => gzip::trailer(&self.packed, place.consumed)?,
        };
        if crc != place.crc.clone().finalize() {
            return Err(Error::new("the checksum of the compressed data is wrong").remedy("copy or download it again"));
        }
        match next {
            Some(start) => *place = Place::new(start, place.produced),
            None => place.ended = true,
        }
        Ok(())
    }

    /// Goes to the last saved place at or before `offset`, unless the live place is nearer.
    fn seek(&mut self, offset: u64) {
        let saved = self.saved[..self.saved.partition_point(|place| place.produced <= offset)].last();
        let live_serves = self.live.as_ref().is_some_and(|(place, recent)| {
            place.produced - recent.len() as u64 <= offset && saved.is_none_or(|saved| saved.produced <= place.produced)
        });
        if !live_serves {
            self.live = saved.map(|place| (place.clone(), Vec::new()));
        }
    }

    fn read_at(&mut self, mut offset: u64, mut buffer: &mut [u8], length: u64) -> Result<()> {
        self.seek(offset);
        loop {
            if let Some((place, recent)) = &self.live {
                if offset < place.produced {
                    let ready = &recent[recent.len() - (place.produced - offset) as usize..];
                    let (filled, rest) = buffer.split_at_mut(ready.len().min(buffer.len()));
                    filled.copy_from_slice(&ready[..filled.len()]);
                    (offset, buffer) = (offset + filled.len() as u64, rest);
                }
                // A read of the last byte goes on to the checksum.
                if buffer.is_empty() && (offset < length || place.ended) {
                    return Ok(());
                }
                if place.ended {
                    return Err(Error::cut_short(place.produced));
                }
            }
            self.advance()?;
        }
    }
}

/// The streams of one archive. Only the one last read keeps its buffers, so memory does not grow with their number.
#[derive(Default)]
pub struct Streams {
    all: Vec<Stream>,
    current: usize,
}

/// One stream's inflated bytes.
pub struct Inflated {
    streams: Arc<Mutex<Streams>>,
    index: usize,
    length: u64,
}

impl Inflated {
    pub fn new(streams: &Arc<Mutex<Streams>>, stream: Stream, length: u64) -> Self {
        let all = &mut streams.lock().unwrap_or_else(PoisonError::into_inner).all;
        all.push(stream);
        Self { streams: Arc::clone(streams), index: all.len() - 1, length }
    }
}

impl Source for Inflated {
    fn len(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let streams = &mut *self.streams.lock().unwrap_or_else(PoisonError::into_inner);
        if streams.current != self.index {
            streams.all[std::mem::replace(&mut streams.current, self.index)].live = None;
        }
        Ok(streams.all[self.index].read_at(offset, buffer, self.length)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_in_any_order_give_the_original_bytes() {
        // Every 4 KiB block holds its own number, so that a read from the wrong place shows.
        let blocks = 5 * SPACING as u32 / 2 / 4096;
        let plain = (0..blocks).map(|block| block.to_le_bytes().repeat(1024)).collect::<Vec<_>>().concat();
        let packed = Input::from_bytes("a", miniz_oxide::deflate::compress_to_vec(&plain, 1));
        let (length, streams) = (plain.len() as u64, Arc::default());
        let ending = Ending::Known { crc: crc32fast::hash(&plain), length };
        let twins = [(); 2].map(|()| Inflated::new(&streams, Stream::new(packed.clone(), ending, u64::MAX), length));
        let mut buffer = vec![0; 700_000];
        let end = length - buffer.len() as u64;
        for (twin, offset) in
            [(0, end), (0, 5), (0, SPACING - 9), (1, 7), (0, 2 * SPACING + 99), (0, 2 * SPACING), (0, end)]
        {
            twins[twin].read_at(offset, &mut buffer).unwrap();
            assert!(plain[offset as usize..].starts_with(&buffer), "{offset}");
        }
        assert_eq!(streams.lock().unwrap().all[0].saved.len(), 2);
    }
}
