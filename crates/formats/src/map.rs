//! An activity map as `.npy`: the map, shaped (basis pose, frame), and after it a second array of text that says what
//! it is. `numpy.load` gives the map, and called again on an open file gives the text.

use fallscope_core::{FrameRate, limits};

use crate::{Array, Error, Input, Kind, Result, npy};

/// The first text of the second array, and the version of the format, which is the second.
const MARK: [&str; 2] = ["fallscope-activity-map", "1"];
/// The most bytes of the second array.
const NOTE_BYTES: u64 = 1 << 16;
/// A map's rows.
pub const ROWS: usize = 32;

/// What the numbers of a map do not say.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// The name of the model that made it.
    pub model: String,
    /// Tells its basis from others.
    pub basis: String,
    /// The rate of its columns.
    pub fps: FrameRate,
}

/// A map whose values are still in its file.
#[derive(Clone, Debug)]
pub struct MapFile {
    /// What it is.
    pub note: Note,
    array: Array,
    path: String,
}

impl MapFile {
    /// `None` for any other array.
    pub fn open(input: &Input) -> Result<Option<Self>> {
        let (array, rest) = npy::read_first(input)?;
        let has_note = matches!(array.shape[..], [ROWS, _]) && rest.len() <= NOTE_BYTES && !rest.is_empty();
        if !has_note || array.dtype.kind != Kind::Float {
            return Ok(None);
        }
        let fault = |error: Error| error.in_file(&input.path);
        let texts = npy::read(&rest)?.to_strings().unwrap_or_default();
        let note = match &texts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [mark, version, ..] if *mark == MARK[0] && *version != MARK[1] => {
                return Err(fault(Error::new("the activity map is of a later format").remedy("use a newer Fallscope")));
            }
            [mark, _, model, basis, fps] if *mark == MARK[0] => {
                let fps = fps.parse().map_err(|error| fault(Error::new(error)))?;
                Note { model: (*model).to_owned(), basis: (*basis).to_owned(), fps }
            }
            _ => return Ok(None),
        };
        if array.shape[1] > limits::FRAMES {
            return Err(fault(Error::over_limit(format!("the map has {} frames", array.shape[1]), limits::FRAMES)));
        }
        Ok(Some(Self { note, array, path: input.path.clone() }))
    }

    /// Its length.
    pub fn frames(&self) -> usize {
        self.array.shape[1]
    }

    /// The values as (frame, row). A frame is all NaN, or all distances.
    pub fn values(&self) -> Result<Vec<f32>> {
        let mut values = transposed(&self.array.to_f32()?, ROWS);
        for (frame, column) in values.as_chunks_mut::<ROWS>().0.iter_mut().enumerate() {
            if column.iter().any(|value| value.is_nan()) {
                column.fill(f32::NAN);
            } else if let Some(value) = column.iter().find(|value| !(0.0..=1000.0).contains(*value)) {
                let error = Error::new(format!("{value} is no distance in body heights")).at(format!("frame {frame}"));
                return Err(error.remedy("export the map again").in_file(&self.path));
            }
        }
        Ok(values)
    }
}

fn transposed(values: &[f32], rows: usize) -> Vec<f32> {
    let columns = values.len() / rows.max(1);
    (0..columns).flat_map(|column| (0..rows).map(move |row| values[row * columns + column])).collect()
}

/// The file of a map whose values are (frame, row).
pub fn write(values: &[f32], note: &Note) -> Vec<u8> {
    let (frames, model) = (values.len() / ROWS, note.model.chars().take(200).collect::<String>());
    let texts = [MARK[0], MARK[1], &model, &note.basis, &note.fps.get().to_string()];
    [npy::write(&[ROWS, frames], &transposed(values, frames)), npy::write_texts(&[texts.len()], &texts)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note() -> Note {
        Note { model: "mine".into(), basis: "0123".into(), fps: "30000/1001".parse().unwrap() }
    }

    fn open(bytes: Vec<u8>) -> Result<Option<MapFile>> {
        MapFile::open(&Input::from_bytes("a.npy", bytes))
    }

    #[test]
    fn a_map_comes_back_with_its_note_and_is_an_array_of_rows_by_frames() {
        let values: Vec<f32> = (0..3 * ROWS).map(|index| index as f32).collect();
        let file = open(write(&values, &note())).unwrap().unwrap();
        assert_eq!((&file.note, file.frames(), file.values().unwrap()), (&note(), 3, values));
        assert_eq!(file.array.to_f32().unwrap()[..4], [0., 32., 64., 1.]);
        assert_eq!(open(write(&[], &note())).unwrap().unwrap().values().unwrap(), [0.0; 0]);
    }

    #[test]
    fn a_bare_array_is_no_map_and_a_damaged_map_is_named() {
        assert!(open(npy::write(&[ROWS, 2], &[0f32; 2 * ROWS])).unwrap().is_none());
        let whole = write(&[0.5; ROWS], &note());
        assert!(open(whole[..whole.len() - 9].to_vec()).unwrap_err().to_string().contains("cut short"));
        let error = open(write(&[-1.0; ROWS], &note())).unwrap().unwrap().values().unwrap_err().to_string();
        assert!(error.contains("frame 0") && error.contains("-1 is no distance"), "{error}");
    }
}
