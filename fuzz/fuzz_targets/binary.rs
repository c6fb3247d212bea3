//! Pickles, NumPy arrays, zip and gzip, and PyTorch checkpoints.
#![no_main]

use fallscope_formats::{
    Input, Result,
    archive::{self, Gunzip},
    labels,
    npy::{self, Contents},
    pickle, poses, torch,
};
use fallscope_fuzz::{check_labels, load_poses};

fn read_pickle(input: &Input) -> Result<()> {
    let pickle = pickle::read(input)?;
    labels::from_pickle(pickle.root()).iter().flatten().for_each(check_labels);
    poses::read_pickle(pickle.root(), input)?.iter().for_each(load_poses);
    Ok(())
}

fn read_array(input: &Input) -> Result<()> {
    let array = match npy::contents(input)? {
        Contents::Array(array) => array,
        Contents::Pickle(objects) => return read_pickle(&objects),
    };
    [labels::from_array, labels::from_logits]
        .iter()
        .flat_map(|read| read("clip", &array))
        .flatten()
        .for_each(|file| check_labels(&file));
    poses::read_array(array, input).iter().for_each(load_poses);
    Ok(())
}

fn read_zip(input: &Input) -> Result<()> {
    torch::read(input).ok();
    load_poses(&poses::read_npz(archive::entries(input)?, input)?);
    Ok(())
}

fn read_gzip(input: &Input) -> Result<()> {
    let mut gunzip = Gunzip::new(input)?;
    loop {
        if let Some(contents) = gunzip.advance()? {
            return contents.bytes().map(drop);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = match bytes {
        _ if archive::is_zip(bytes) => read_zip,
        _ if archive::is_gzip(bytes) => read_gzip,
        _ if pickle::is_pickle(bytes) => read_pickle,
        _ => read_array,
    };
    read(&Input::from_bytes("clip", bytes)).ok();
});
