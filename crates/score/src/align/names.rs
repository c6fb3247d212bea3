//! Recording names, which the files of one dataset spell in several ways.

use std::collections::HashMap;

use fallscope_core::accents;

const EXTENSIONS: &[&str] = &[
    "avi", "csv", "eaf", "json", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "npy", "npz", "pkl", "tsv", "txt", "wav",
    "webm", "wmv", "xml",
];

/// Ever looser spellings of a name: as it is; without extensions; without folders, case and known affixes.
fn keys(name: &str) -> [String; 3] {
    let mut stem = name;
    while let Some((rest, _)) = stem.rsplit_once('.').filter(|(_, end)| EXTENSIONS.contains(&&*end.to_lowercase())) {
        stem = rest;
    }
    let last = stem.rsplit(['/', '\\']).next().unwrap_or(stem);
    // ActivityNet's truth has `v_` where its results do not, and SAFER's ImViA results end in `_pred_gt`.
    let bare = last.trim_prefix("v_");
    [name.into(), stem.into(), accents::joined(&bare.trim_suffix("_pred_gt").to_lowercase())]
}

/// Finds names under their other spellings.
pub(crate) struct Names {
    /// For each looseness, a key's position; `None` where several names share it.
    positions: [HashMap<String, Option<usize>>; 3],
}

impl Names {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut positions: [HashMap<_, _>; 3] = Default::default();
        for (position, name) in names.into_iter().enumerate() {
            for (positions, key) in positions.iter_mut().zip(keys(name)) {
                positions.entry(key).and_modify(|shared| *shared = None).or_insert(Some(position));
            }
        }
        Self { positions }
    }

    /// The position of the one name that is closest to `name`, with how loose the match is.
    pub fn closest(&self, name: &str) -> Option<(usize, usize)> {
        let mut levels = self.positions.iter().zip(keys(name)).enumerate();
        let (looseness, position) =
            levels.find_map(|(level, (positions, key))| Some((level, *positions.get(&key)?)))?;
        Some((position?, looseness))
    }

    /// For each of `others`, the position of the name that it stands for. No name is given to two.
    pub fn assign<'a>(&self, others: impl IntoIterator<Item = &'a str>) -> Vec<Option<usize>> {
        let closest: Vec<_> = others.into_iter().map(|name| self.closest(name)).collect();
        let mut best: HashMap<usize, (usize, usize)> = HashMap::new();
        for &(position, looseness) in closest.iter().flatten() {
            let (least, rivals) = best.entry(position).or_insert((looseness, 0));
            if looseness < *least {
                (*least, *rivals) = (looseness, 0);
            }
            *rivals += usize::from(looseness == *least);
        }
        let alone = |&(position, looseness): &(usize, usize)| best[&position] == (looseness, 1);
        closest.into_iter().map(|found| found.filter(alone).map(|(position, _)| position)).collect()
    }
}

fn numbered<'a>(part: &'a str, prefix: &str) -> Option<&'a str> {
    let digits = part.strip_prefix(prefix)?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(part)
}

/// The participant and the camera in a name such as SAFER's `…_p005_d01.mp4` or `…_p06_camera_2.mp4`.
pub(crate) fn subject_and_camera(name: &str) -> (Option<String>, Option<String>) {
    let [.., bare] = keys(name);
    let bare = bare.replace("camera_", "cam").replace("camera", "cam");
    let mut parts = bare.rsplit(['_', '-']);
    let camera = parts.next().and_then(|last| numbered(last, "d").or(numbered(last, "cam")));
    let subject = parts.next().filter(|_| camera.is_some()).and_then(|part| numbered(part, "p"));
    (subject.map(Into::into), camera.map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_meet_without_extension_folder_or_prefix() {
        let names = Names::new(["a.mp4", "v_B", "run.1", "run.2"]);
        assert_eq!(names.assign(["x/A.txt", "B", "run.2", "run"]), [Some(0), Some(1), Some(3), None]);
    }

    #[test]
    fn an_accent_meets_its_decomposed_form() {
        assert_eq!(Names::new(["caf\u{e9}"]).assign(["cafe\u{301}"]), [Some(0)]);
    }

    #[test]
    fn a_name_that_fits_two_meets_neither() {
        assert_eq!(Names::new(["home/1", "office/1"]).assign(["1", "office/1.avi"]), [None, Some(1)]);
        assert_eq!(Names::new(["1"]).assign(["home/1", "office/1"]), [None, None]);
        assert_eq!(Names::new(["1"]).assign(["home/1", "1"]), [None, Some(0)]);
    }

    #[test]
    fn safer_names_give_participant_and_camera() {
        let read = |name| subject_and_camera(name);
        assert_eq!(read("apr_25_2023_fall_p005_d01.mp4"), (Some("p005".into()), Some("d01".into())));
        assert_eq!(read("day_normal_p06_camera_2.mp4"), (Some("p06".into()), Some("cam2".into())));
        assert_eq!(read("subject1-fall-15"), (None, None));
    }
}
