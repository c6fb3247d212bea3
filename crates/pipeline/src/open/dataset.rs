//! Dataset folders: `poses/*`, `recordings.csv` and `labels.csv`.

use std::collections::HashSet;

use fallscope_formats::{
    Error, labels,
    poses::{Catalogue, PoseFile},
};

use super::recognise::{Content, Opened};

/// The part of `path` below `folder`, if it lies there. Everything lies below the empty folder.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Tells pose and label files what each `recordings.csv` knows of them, and makes one file of each whole dataset.
pub(super) fn gather(files: &mut Vec<Opened>) {
    let mut index = 0;
    while index < files.len() {
        let Content::Catalogue(catalogue) = &files[index].content else {
            index += 1;
            continue;
        };
        let (catalogue, table) = (catalogue.clone(), files[index].inputs[0].clone());
        let mut is_used = false;
        for file in files.iter_mut().filter(|file| below(&file.path, table.folder()).is_some()) {
            is_used |= inform(&mut file.content, &catalogue);
        }
        let is_pose = |file: &Opened| below(&file.path, table.folder()).is_some_and(|path| path.starts_with("poses/"));
        if table.in_folder && files.iter().any(is_pose) {
            let mut inputs = Vec::new();
            let whole = merge(files, &mut inputs, table.folder(), &catalogue);
            files.insert(0, Opened::new(table.folder(), inputs, Content::Poses(whole)));
            index = 0;
        } else if is_used {
            files.remove(index);
        } else {
            index += 1;
        }
    }
}

/// Says whether the catalogue lists any of the file's recordings.
fn inform(content: &mut Content, catalogue: &Catalogue) -> bool {
    let listed = match content {
        Content::Poses(file) => {
            file.clips.iter_mut().map(|clip| catalogue.inform_poses(&clip.name, &mut clip.stated)).collect()
        }
        Content::Labels(labels::LabelFile { content: labels::Content::Labels { annotations, .. }, .. }) => {
            annotations.recordings.iter_mut().map(|labels| catalogue.inform_labels(labels)).collect()
        }
        _ => Vec::new(),
    };
    listed.contains(&true)
}

/// Takes the dataset's own files out of `files`. Other labels beside them are not its truth, and are passed over.
fn merge(
    files: &mut Vec<Opened>,
    inputs: &mut Vec<fallscope_formats::Input>,
    folder: &str,
    catalogue: &Catalogue,
) -> PoseFile {
    let mut dataset = PoseFile { format: "dataset", ..PoseFile::default() };
    let mut present = HashSet::new();
    files.retain_mut(|file| {
        let Some(path) = below(&file.path, folder).map(str::to_owned) else { return true };
        let is_pose = path.starts_with("poses/");
        if is_pose {
            present.extend(file.inputs.first().map(|input| input.stem().to_owned()));
        }
        match std::mem::replace(&mut file.content, Content::Skipped) {
            Content::Poses(poses) if is_pose => {
                present.extend(poses.clips.iter().map(|clip| clip.name.clone()));
                dataset.clips.extend(poses.clips);
                dataset.warnings.extend(poses.warnings);
                dataset.failures.extend(poses.failures.into_iter().map(|error| error.in_file(&file.path)));
            }
            Content::Labels(labels::LabelFile {
                content: labels::Content::Labels { annotations, .. },
                warnings,
                ..
            }) if path == "labels.csv" => {
                dataset.truth = Some(annotations);
                dataset.warnings.extend(warnings.into_iter().map(|warning| format!("{path}: {warning}").into()));
            }
            Content::Catalogue(_) if !path.contains('/') => {}
            Content::Labels(labels::LabelFile { content: labels::Content::Labels { .. }, .. })
                if file.inputs[0].in_folder =>
            {
                dataset.warnings.push(format!("`{path}` is not read as part of the dataset; open it by itself").into());
                return false;
            }
            Content::Skipped => return false,
            other => {
                file.content = other;
                return true;
            }
        }
        inputs.append(&mut file.inputs);
        false
    });
    for name in catalogue.names().filter(|&name| !present.contains(name)) {
        let error = Error::new(format!("`recordings.csv` lists `{name}`, and `poses` has no file for it"));
        dataset.failures.push(error.remedy("add the file or remove the row"));
    }
    dataset
}
