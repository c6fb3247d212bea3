//! Keeps the activity map of the recording on view, for as long as a model that makes one is chosen.

use std::rc::Rc;

use fallscope_core::FrameRate;
use fallscope_pipeline::{
    maps::{self, Basis, Map, Selection},
    open::Library,
    predict::Architecture,
};

use super::{
    exports::file,
    models::Loaded,
    post, session,
    session::Session,
    stage::{Staged, load},
};
use crate::messages::{Event, Floats, Mapped, Matrices};

/// A map, and what it was made of and by.
pub struct KeptMap {
    of: Staged,
    by: Rc<Loaded>,
    /// `None` where the model cannot map the recording, which its run reports.
    map: Option<Map>,
    basis: Basis,
    stages: [Selection; 3],
}

/// The models to run on other files: the one that made their maps, if they are maps; else those that were chosen,
/// with the bundled map of 3D poses giving way to that of 2D ones where it must.
pub fn suited(mut chosen: Vec<String>, library: &Library) -> Vec<String> {
    let [flat, solid] = maps::BUNDLED;
    let has_own = |model: &String| library.checkpoints().iter().any(|file| file.path == *model);
    if let Some(maker) = maps::maker(library).filter(|_| !chosen.iter().any(has_own)) {
        return vec![maker.into()];
    }
    if maps::bundled_for(library) == Some(flat) {
        let has_flat = chosen.iter().any(|model| model == flat);
        chosen.retain(|model| model != solid || !has_flat);
        chosen.iter_mut().filter(|model| *model == solid).for_each(|model| *model = flat.into());
    }
    chosen
}

/// Makes the map if the one that is kept is not of what is on view, and shows it.
pub async fn refresh() {
    let wanted = session(|session| {
        session.map.take_if(|_| session.runs.mapper().is_none());
        let (of, by) = session.wanted_map().filter(|_| session.kept_map().is_none())?;
        Some((of, by, session.library.clone()))
    });
    let Some((of, by, library)) = wanted else { return };
    let (Some(index), Some(basis)) = (of.0, by.predictor.model().basis()) else { return };
    let mut map = None;
    if let Ok(recording) = load(&library, index, of.2) {
        let file = library.maps().iter().find(|own| own.recording == recording.name).map(|own| &own.input);
        map = by.predictor.map(&recording, file, 0).await.ok().flatten().map(|(map, _)| map);
    }
    session(|session| {
        let known = session.map.take().filter(|kept| kept.basis == basis).map(|kept| kept.stages);
        session.map = Some(KeptMap { of, by, map, stages: known.unwrap_or_else(|| basis.stages()), basis });
        post(Event::Scene(session.scene(None).map(Box::new)));
    });
}

impl Session {
    fn wanted_map(&self) -> Option<(Staged, Rc<Loaded>)> {
        let index = self.entry()?.poses?;
        Some(((Some(index), self.library.hints().clone(), self.choices.damage), self.runs.mapper()?.clone()))
    }

    fn kept_map(&self) -> Option<&KeptMap> {
        let (of, by) = self.wanted_map()?;
        self.map.as_ref().filter(|kept| kept.of == of && Rc::ptr_eq(&kept.by, &by))
    }

    /// The map of the recording on view, once it is made.
    pub fn mapped(&self) -> Option<Mapped> {
        let KeptMap { by, map, basis, stages, .. } = self.kept_map()?;
        let (card, map) = (by.predictor.card(), map.as_ref()?);
        let Architecture::ActivityMap(network) = card.architecture else { return None };
        let matrices = |stage: &Selection| Matrices {
            count: stage.count,
            correlation: Floats::new(&stage.correlation),
            distances: Floats::new(&stage.distances),
            mean_correlation: stage.mean_correlation(),
            path_length: stage.path_length(),
        };
        Some(Mapped {
            dims: network.dims,
            window_rate: FrameRate::new(card.fps.get() / card.stride as f64)?,
            values: Floats::new(&map.values),
            range: map.range(),
            poses: Floats::new(basis.poses().as_flattened().as_flattened()),
            postures: basis.rows.iter().map(|&row| basis.postures[row]).collect(),
            stages: stages.iter().map(matrices).collect(),
        })
    }

    /// That map as an `.npy` file.
    pub fn export_map(&self) -> Option<Event> {
        let (kept, stem) = (self.kept_map()?, maps::file_stem(&self.entry()?.name));
        Some(file(stem + ".npy", &maps::to_npy(kept.map.as_ref()?, kept.by.predictor.model())))
    }
}
