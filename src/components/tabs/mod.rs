//! What the tabs hold besides the report's sections: forms, and the views of one recording.

mod activity;
mod activity_map;
mod alignment;
mod card;
mod device;
mod files;
mod probe;
mod scoring;

use leptos::prelude::*;

pub use self::{activity_map::map_exports, probe::damage_sliders};
use crate::state::Tab;

/// What stands before a tab's sections.
pub fn own_parts(tab: Tab) -> Vec<AnyView> {
    match tab {
        Tab::Classes | Tab::Confusion | Tab::Falls | Tab::Errors | Tab::Recordings => Vec::new(),
        Tab::Protocols => vec![scoring::protocol()],
        Tab::Compare => vec![scoring::comparison()],
        Tab::Activity => vec![activity::activity()],
        Tab::Map => vec![activity_map::activity_map()],
        Tab::Probe => vec![probe::explanation(), probe::damage()],
        Tab::Alignment => alignment::parts(),
        Tab::Files => vec![files::files(), files::poses(), files::model(), device::device(), card::card()],
    }
}
