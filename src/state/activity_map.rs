//! Asking for the activity map, and saving its picture.

use fallscope_models::sights::Sight;
use fallscope_pipeline::maps::{self, Picture};
use leptos::{prelude::*, task::spawn_local};

use super::App;
use crate::{
    browser::download,
    draw::{activity_map, canvas},
    messages::{Choices, NO_MAP},
    samples::Sample,
};

impl App {
    /// Shows the map. Unless there is one, the bundled model that suits the poses runs beside those that are chosen.
    pub fn show_map(self) {
        self.sight.set(Some(Sight::Map));
        let in_space = self.stage.read_untracked().clip.as_ref().is_some_and(|clip| clip.space.dims() == 3);
        let model = maps::BUNDLED[usize::from(in_space)].to_owned();
        let has_map = self.scene.read_untracked().as_ref().is_some_and(|scene| scene.map.is_some());
        if !has_map && !self.choices.read_untracked().models.contains(&model) {
            self.choose(|choices| choices.models.push(model));
        }
    }

    /// Runs the model that the open sample is about. The sample after such a one gets the default model back.
    pub(super) fn follow_sample(self, before: Option<&Sample>) {
        let Some(sample) = self.sample.get_untracked().filter(|&sample| Some(sample) != before) else { return };
        match (sample.model(), before.and_then(Sample::model)) {
            (Some(model), _) => self.choose(|choices| choices.models = vec![model.into()]),
            (None, Some(_)) if !self.choices.read_untracked().models.is_empty() => {
                self.choose(|choices| choices.models = Choices::default_models())
            }
            _ => {}
        }
    }

    /// Saves the whole map of the recording on view as a PNG.
    pub fn save_map(self) {
        let scene = self.scene.get_untracked();
        let Some((scene, mapped)) = scene.as_ref().and_then(|scene| Some((scene, scene.map.as_ref()?))) else {
            return self.failure.set(Some(NO_MAP.into()));
        };
        let figure = activity_map::shared(&Picture::of(&mapped.excerpt(0..scene.frames, scene.fps)));
        let name = maps::file_stem(&scene.recording) + ".png";
        spawn_local(async move {
            self.attempt(canvas::png_at(&figure, 1.0).await.and_then(|png| download::save(&name, png)));
        });
    }
}
