//! The samples: clips of GMDCSA24 (`www/samples/README.md`), opened as a user's files would be.

use fallscope_pipeline::maps;
use gloo::file::Blob;

use crate::{browser::assets, messages::PageFile};

const FOLDER: &str = "samples/gmdcsa24";
const RECORDINGS: &str = include_str!("../www/samples/gmdcsa24/recordings.csv");
const LABELS: &str = include_str!("../www/samples/gmdcsa24/labels.csv");
/// Datasets of one recording: the folder, and the recording.
const STITCHED: [&str; 2] = ["stitched", "stitched"];
const SOLID: [&str; 2] = ["gmdcsa24-3d", "subject4-fall-01"];
const SUBMISSION: &str = "samples/submission.csv";

/// One entry of the gallery.
#[derive(Debug, PartialEq)]
pub struct Sample {
    /// Its name in the page's address.
    pub id: &'static str,
    pub shelf: Shelf,
    pub title: &'static str,
    pub about: &'static str,
    clips: Clips,
}

/// A heading of the gallery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Falls,
    NearFalls,
    /// These run the bundled activity-map model that suits their poses.
    Maps,
    Sets,
}

impl Shelf {
    /// Each with its title.
    pub const ALL: [(Self, &str); 4] = [
        (Self::Falls, "Falls"),
        (Self::NearFalls, "No fall, but close"),
        (Self::Maps, "As an activity map"),
        (Self::Sets, "More at once"),
    ];

    /// The samples on it.
    pub fn samples(self) -> impl Iterator<Item = &'static Sample> {
        ALL.iter().filter(move |sample| sample.shelf == self)
    }
}

#[derive(Debug, PartialEq)]
enum Clips {
    One(&'static str),
    /// Every clip, as a dataset.
    All,
    /// A dataset of its own.
    Folder([&'static str; 2]),
    /// Every clip, and a file of predictions for them.
    Submitted,
}

const fn clip(id: &'static str, shelf: Shelf, title: &'static str, about: &'static str, name: &'static str) -> Sample {
    Sample { id, shelf, title, about, clips: Clips::One(name) }
}

/// The gallery. The page opens on the first.
pub static ALL: [Sample; 13] = [
    clip("chair", Shelf::Falls, "Off a chair", "Slumps forward from sitting", "subject1-fall-15"),
    clip("backwards", Shelf::Falls, "Backwards", "Rises from a bend, sways and falls", "subject2-fall-13"),
    clip("drinking", Shelf::Falls, "While drinking", "Picks up a bottle, drinks and falls", "subject2-fall-12"),
    clip("forwards", Shelf::Falls, "Forwards", "Walks, then falls; the feet start out of view", "subject3-fall-20"),
    Sample {
        id: "3d",
        shelf: Shelf::Falls,
        title: "In 3D",
        about: "Sideways onto a bed; the poses are centred on the hips",
        clips: Clips::Folder(SOLID),
    },
    clip("squats", Shelf::NearFalls, "Fast squats", "Drops as quickly as in a fall, twice", "subject3-adl-07"),
    clip("bending", Shelf::NearFalls, "Bending down", "Bends to the floor, rises and sits down", "subject4-adl-19"),
    clip("reaching", Shelf::NearFalls, "Reaching from a chair", "Leans down to the floor", "subject1-adl-16"),
    clip(
        "map",
        Shelf::Maps,
        "Map of a fall",
        "A bend, a sway and a fall, as distances to 32 poses",
        "subject2-fall-13",
    ),
    Sample {
        id: "map-3d",
        shelf: Shelf::Maps,
        title: "Map in 3D",
        about: "The method as its paper has it, on a sideways fall",
        clips: Clips::Folder(SOLID),
    },
    Sample {
        id: "all",
        shelf: Shelf::Sets,
        title: "All 23 clips",
        about: "One dataset with 14 falls, the model's failures included",
        clips: Clips::All,
    },
    Sample {
        id: "stitched",
        shelf: Shelf::Sets,
        title: "Some minutes",
        about: "Stitched from clips, so the person jumps at each join",
        clips: Clips::Folder(STITCHED),
    },
    Sample {
        id: "submission",
        shelf: Shelf::Sets,
        title: "A submission to review",
        about: "A file of predictions, scored with no model",
        clips: Clips::Submitted,
    },
];

fn name_in(row: &str) -> &str {
    row.split_once(',').map_or(row, |(name, _)| name)
}

fn poses_path(name: &str) -> String {
    format!("{FOLDER}/poses/{name}.npy")
}

fn folder_paths([folder, name]: [&str; 2]) -> [String; 3] {
    [&format!("poses/{name}.npy"), "recordings.csv", "labels.csv"].map(|file| format!("samples/{folder}/{file}"))
}

/// Every file that a sample can ask for.
pub fn paths() -> impl Iterator<Item = String> {
    let folders = [STITCHED, SOLID].into_iter().flat_map(folder_paths);
    RECORDINGS.lines().skip(1).map(name_in).map(poses_path).chain(folders).chain([SUBMISSION.into()])
}

impl Sample {
    /// The sample of this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        ALL.iter().find(|sample| sample.id == id)
    }

    /// The model that it is there to show, if it is not about the chosen one.
    pub fn model(&self) -> Option<&'static str> {
        (self.shelf == Shelf::Maps).then(|| maps::BUNDLED[usize::from(self.clips == Clips::Folder(SOLID))])
    }

    /// Its files, as a dataset folder.
    pub async fn files(&self) -> Result<Vec<PageFile>, String> {
        let wanted = |row: &&str| if let Clips::One(name) = self.clips { name_in(row) == name } else { true };
        let table = |name: &str, text: &str| {
            let rows: Vec<_> = text.lines().take(1).chain(text.lines().skip(1).filter(wanted)).collect();
            PageFile { path: format!("gmdcsa24/{name}"), blob: Blob::new(&*(rows.join("\n") + "\n")).into() }
        };
        let (mut files, mut paths): (_, Vec<String>) = match self.clips {
            Clips::Folder(folder) => (Vec::new(), folder_paths(folder).into()),
            _ => (
                vec![table("recordings.csv", RECORDINGS), table("labels.csv", LABELS)],
                RECORDINGS.lines().skip(1).filter(wanted).map(name_in).map(poses_path).collect(),
            ),
        };
        paths.extend((self.clips == Clips::Submitted).then(|| SUBMISSION.into()));
        for path in paths {
            files.push(PageFile { blob: assets::fetch(&path).await?, path: path.replacen("samples/", "", 1) });
        }
        Ok(files)
    }
}
