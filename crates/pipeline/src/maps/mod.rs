//! Activity maps: computing them on the engine, choosing their basis, and their files.

mod files;
mod mapper;
mod smooth;

pub use fallscope_models::activity_map::*;
pub use files::{Picture, file_stem, from_npy, to_npy};
pub use mapper::{Mapper, choose_basis};
pub(crate) use smooth::smooth;

use crate::{open::Library, predict::bundled};

/// The names of the bundled models for poses in a picture and in space.
pub const BUNDLED: [&str; 2] = ["activity-map-2d", "activity-map-3d"];

/// The bundled model that a library's maps need, if it has any: the one that they name, else one that will ask for it.
pub fn maker(library: &Library) -> Option<&'static str> {
    library.maps().first().map(|map| bundled::find(&map.model).map_or(BUNDLED[0], |model| model.name))
}

/// The bundled model that maps a library: the 3D one only if every recording has 3D poses.
pub fn bundled_for(library: &Library) -> Option<&'static str> {
    let in_space = library.recordings().iter().all(|recording| recording.dims == 3 || recording.lifted);
    maker(library).or(Some(BUNDLED[usize::from(in_space)]))
}
