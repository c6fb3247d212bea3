//! Activity maps: computing them on the engine, choosing their basis, and their files.

mod mapper;

pub use fallscope_models::activity_map::*;
pub use mapper::{Mapper, choose_basis};
