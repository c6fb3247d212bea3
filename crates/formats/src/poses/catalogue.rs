//! A dataset folder's `recordings.csv`: what is known of each recording, a row each.

use std::collections::BTreeMap;

use fallscope_core::{Annotated, FrameRate, ImageSize, limits};

use super::Stated;
use crate::{
    Result,
    table::{Preview, Row, Rows, TableError, excerpt},
};

/// The columns, in the order in which they are written. Only the first is required.
pub(super) const COLUMNS: [&str; 7] = ["recording", "subject", "fps", "layout", "frames", "width", "height"];

/// What a `recordings.csv` states, by recording.
#[derive(Clone, Debug, Default)]
pub struct Catalogue(BTreeMap<String, Stated>);

impl Catalogue {
    /// `Ok(None)` if the text is another table.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>> {
        let recognise = |row: &Row| {
            let columns = COLUMNS.map(|name| row.column(&[name]));
            let has_labels = row.column(&["label", "frame", "x"]).is_some();
            (columns[0].is_some() && columns[1..].iter().any(Option::is_some) && !has_labels).then_some(columns)
        };
        let Some((header, columns)) = Preview::of(bytes).find(recognise) else { return Ok(None) };
        let (mut rows, mut catalogue) = (Rows::below(bytes, &header), Self::default());
        while let Some(row) = rows.next_row()? {
            let (name, stated) = entry(row, columns.map(|column| column.unwrap_or(usize::MAX)))?;
            if catalogue.0.insert(name.to_owned(), stated.clone()).is_some_and(|earlier| earlier != stated) {
                return Err(row.error(format!("`{}` is listed before with other facts", excerpt(name))).into());
            }
        }
        Ok(Some(catalogue))
    }

    /// The recordings that it lists.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Adds what is listed for `name` to what its pose file states, and says whether it is listed.
    pub fn inform_poses(&self, name: &str, stated: &mut Stated) -> bool {
        let Some(listed) = self.0.get(name) else { return false };
        stated.fps = listed.fps.or(stated.fps);
        stated.size = listed.size.or(stated.size);
        stated.subject = listed.subject.clone().or(stated.subject.take());
        stated.frames = listed.frames.or(stated.frames);
        stated.layout = listed.layout.or(stated.layout);
        stated.is_in_dataset = true;
        stated.is_in_image |= listed.size.is_some();
        true
    }

    /// Adds what is listed for a recording to its labels, and says whether it is listed.
    pub fn inform_labels(&self, labels: &mut Annotated) -> bool {
        let Some(listed) = self.0.get(&labels.name) else { return false };
        labels.fps = labels.fps.or(listed.fps);
        labels.frames = labels.frames.or(listed.frames);
        labels.subject = labels.subject.take().or_else(|| listed.subject.clone());
        true
    }
}

fn entry(row: &Row, columns: [usize; 7]) -> Result<(&str, Stated), TableError> {
    let [name, subject, fps, layout, frames, width, height] = columns;
    let filled = |column| Some(row.name(column)).filter(|cell| !cell.is_empty());
    let count = |column, most: usize| {
        let count = filled(column).map(|_| row.whole(column)).transpose()?;
        if count > Some(most as u64) { Err(row.expected(column, &format!("at most {most}"))) } else { Ok(count) }
    };
    let rate = |cell: &str| {
        let rate = row.number(fps).ok().flatten().and_then(FrameRate::new).or_else(|| cell.parse().ok());
        rate.ok_or_else(|| row.expected(fps, "a frame rate such as 25 or 29.97"))
    };
    let sides = count(width, 1 << 20)?.zip(count(height, 1 << 20)?).filter(|&(width, height)| width * height > 0);
    let stated = Stated {
        subject: filled(subject).map(str::to_owned),
        fps: filled(fps).map(rate).transpose()?,
        layout: filled(layout).map(str::parse).transpose().map_err(|error| row.error(format!("{error}")))?,
        frames: count(frames, limits::FRAMES)?.map(|frames| frames as usize),
        size: sides.map(|(width, height)| ImageSize { width: width as u32, height: height as u32 }),
        ..Stated::default()
    };
    Ok((filled(name).ok_or_else(|| row.expected(name, "a recording's name"))?, stated))
}
