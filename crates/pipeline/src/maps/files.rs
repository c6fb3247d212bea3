//! A map as it is shared without its poses: as numbers, and as a picture.

use fallscope_formats::{
    Input,
    map::{self, MapFile, Note},
};
use fallscope_models::{
    Model,
    activity_map::{Basis, Map, SIDE},
};
use sha2::{Digest, Sha256};

use crate::predict::Error;

/// The pixels of a row in a picture.
const ROW_PIXELS: usize = 8;
/// A short map is stretched to about this many pixels, and a long one shrunk to the second.
const WIDTHS: [usize; 2] = [1024, 16_384];

fn identity(basis: &Basis) -> String {
    let values =
        basis.poses().as_flattened().as_flattened().iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    Sha256::digest(values.as_flattened()).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// The name of a recording's map, before `.npy` or `.png`.
pub fn file_stem(recording: &str) -> String {
    recording.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_").trim_start_matches('.').to_owned()
        + ".map"
}

/// The `.npy` file of a map that this model made.
pub fn to_npy(map: &Map, model: &Model) -> Vec<u8> {
    let basis = model.basis().as_ref().map_or_default(identity);
    map::write(&map.values, &Note { model: model.card().name.clone(), basis, fps: map.fps })
}

/// The map in a file, or `None` if it holds something else. Only a model with the map's own basis can read it.
pub fn from_npy(input: &Input, model: &Model) -> Result<Option<Map>, Error> {
    let Some(file) = MapFile::open(input)? else { return Ok(None) };
    if model.basis().is_none_or(|basis| identity(&basis) != file.note.basis) {
        let (own, maker) = (&model.card().name, &file.note.model);
        let problem = format!("this is an activity map without poses, and {own} does not have its basis");
        return Err(Error::Request(format!("{problem}; choose the model `{maker}`, which made it")));
    }
    Ok(Some(Map { values: file.values()?, fps: file.note.fps }))
}

/// A map in shades of grey, from black for its least value to white for its most, and for frames without a pose.
pub struct Picture {
    /// Its pixels across and down.
    pub size: [usize; 2],
    /// The shades of each column of pixels, one for each of the map's rows.
    pub columns: Vec<[u8; SIDE]>,
}

impl Picture {
    /// The picture of a whole map.
    pub fn of(map: &Map) -> Self {
        let ([least, most], frames) = (map.range(), map.columns().len());
        let width = (frames * (WIDTHS[0] / frames.max(1)).max(1)).clamp(1, WIDTHS[1]);
        let shade =
            |value: f32| if value.is_nan() { 255 } else { ((value - least) / (most - least) * 255.0).round() as u8 };
        let column = |x: usize| map.columns().get((x as u64 * frames as u64 / width as u64) as usize);
        let columns = (0..width).map(|x| column(x).map_or([255; SIDE], |own| own.map(shade))).collect();
        Self { size: [width, SIDE * ROW_PIXELS], columns }
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> Vec<u8> {
        (0..self.size[1]).flat_map(|y| self.columns.iter().map(move |column| column[y / ROW_PIXELS])).collect()
    }
}

#[cfg(test)]
mod tests {
    use fallscope_core::FrameRate;

    use super::*;

    fn picture(columns: &[f32]) -> Picture {
        Picture::of(&Map { values: columns.iter().flat_map(|&value| [value; SIDE]).collect(), fps: FrameRate::SAFER })
    }

    #[test]
    fn the_least_is_black_and_the_most_white() {
        let picture = picture(&[0.2, 0.3, 0.6, f32::NAN]);
        assert_eq!(picture.size, [1024, 256]);
        assert_eq!([0, 256, 512, 768].map(|x| picture.pixels()[255 * 1024 + x]), [0, 64, 255, 255]);
    }

    #[test]
    fn any_length_gives_a_picture_that_viewers_open() {
        assert_eq!([0, 1, 700, 50_000].map(|frames| picture(&vec![0.5; frames]).size[0]), [1, 1024, 700, 16_384]);
    }

    #[test]
    fn a_recordings_name_stays_in_the_folder() {
        assert_eq!(file_stem("../a/b#2"), "_a_b#2.map");
    }
}
