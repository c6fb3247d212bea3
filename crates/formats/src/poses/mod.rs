//! Pose files. A reader gives a [`PoseFile`] of what its file says; [`plan`] settles the rest from the user's
//! [`Hints`] and the poses themselves; [`Plan::load`] gives the canonical recording.

mod axes;
mod catalogue;
mod clip;
mod convention;
mod draft;
mod frames;
mod hints;
mod npz;
mod pickled;
mod plan;
mod record;
mod sample;
mod settle;
mod skeleton;
mod text;
mod truth;
pub mod write;

use self::clip::Detections;
pub use self::{
    axes::Axes,
    catalogue::Catalogue,
    clip::{Clip, PoseFile, Stated},
    frames::join as join_frames,
    hints::{Answer, Assumption, Hints, Person, Preview, Question, Setting, Third, Units, Up},
    npz::{read as read_npz, read_array},
    pickled::read as read_pickle,
    plan::Plan,
    settle::{Planned, plan},
    text::{read as read_text, read_table},
};
