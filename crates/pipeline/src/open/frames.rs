//! Folders with a file for each frame.

use std::collections::BTreeMap;

use fallscope_formats::{Error, poses};

use super::recognise::{Content, Opened};

/// Makes one file of the one-frame files of each folder.
pub(super) fn gather(files: Vec<Opened>) -> Vec<Opened> {
    let (mut whole, mut folders) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for file in files {
        match &file.content {
            Content::Poses(poses) if poses.is_one_frame => {
                // Ultralytics can save its text and its JSON side by side.
                let kind = (file.inputs[0].folder().to_owned(), file.inputs[0].extension());
                folders.entry(kind).or_default().push(file);
            }
            _ => whole.push(file),
        }
    }
    let joined = folders.into_iter().map(|((folder, _), mut files)| {
        let frames = files.iter().filter_map(|file| match &file.content {
            Content::Poses(poses) => Some((&file.inputs[0], poses)),
            _ => None,
        });
        match frames.collect::<Vec<_>>()[..] {
            [(input, poses)] if poses.is_empty() => {
                Opened::failed(Error::new("the file holds no people").in_file(&input.path))
            }
            [_] => files.remove(0),
            ref frames => {
                let inputs = frames.iter().map(|&(input, _)| input.clone()).collect();
                Opened::new(&folder, inputs, Content::Poses(poses::join_frames(frames)))
            }
        }
    });
    joined.chain(whole).collect()
}
