//! From what a file holds to recordings that can be listed and loaded.

use std::{collections::HashMap, sync::Arc};

use fallscope_core::ImageSize;

use super::{
    Clip, Hints, Plan,
    clip::Body,
    convention::Convention,
    draft::{Draft, drafts},
    sample::Sample,
};
use crate::{Error, Result, Warning};

/// Recordings of one file that are sampled to settle the conventions of all.
const SAMPLED: usize = 12;
/// Numbers in a file's arrays up to which they are read merely to count the people.
const SMALL: u64 = 4 << 20;

/// The recordings of one file.
#[derive(Debug, Default)]
pub struct Planned {
    /// Those that can be listed.
    pub plans: Vec<Plan>,
    /// Why the others cannot.
    pub failures: Vec<Error>,
    /// What looks wrong, each said once.
    pub warnings: Vec<Warning>,
}

impl Planned {
    fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < 20 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// Settles the recordings of one file. Those of one shape and layout share their conventions.
pub fn plan(clips: &[Clip], hints: &Hints) -> Planned {
    let mut planned = Planned::default();
    let place =
        |error: Error, name: &str| if clips.len() > 1 { error.at(format!("recording `{name}`")) } else { error };
    let mut all = Vec::new();
    for clip in clips {
        match drafts(clip, hints) {
            Ok(drafts) => all.extend(drafts),
            Err(error) => planned.failures.push(place(error, &clip.name)),
        }
    }
    let kind = |draft: &Draft| {
        let ((_, joints, channels), stated) = (draft.data.shape(), &draft.clip.stated);
        (
            joints,
            channels,
            stated.layout,
            stated.third,
            stated.is_in_image,
            stated.units,
            stated.up,
            stated.joints.clone(),
        )
    };
    let mut groups: HashMap<_, Vec<&Draft>> = HashMap::new();
    all.iter().for_each(|draft| groups.entry(kind(draft)).or_default().push(draft));
    let numbers = |clip: &Clip| if let Body::Stored { coords, .. } = &clip.body { coords.count() } else { 0 };
    let is_small = clips.iter().map(numbers).fold(0, u64::saturating_add) <= SMALL;
    let mut conventions = HashMap::new();
    for draft in &all {
        let settled =
            conventions.entry(kind(draft)).or_insert_with_key(|kind| settle(&groups[kind], hints, &mut planned));
        match settled.clone().and_then(|convention| Plan::new(draft, convention, hints, is_small)) {
            Ok(plan) => {
                plan.warnings(&draft.clip.stated).into_iter().for_each(|warning| planned.warn(warning));
                planned.plans.push(plan);
            }
            Err(error) => planned.failures.push(place(error, &draft.name)),
        }
    }
    planned
}

fn settle(group: &[&Draft], hints: &Hints, planned: &mut Planned) -> Result<Arc<Convention>> {
    let (_, joints, channels) = group[0].data.shape();
    let mut pooled = Sample::new(joints, channels);
    let step = group.len().div_ceil(SAMPLED);
    for (index, draft) in group.iter().enumerate() {
        if index % step != 0 && !pooled.is_empty() {
            continue;
        }
        let sample = draft.data.sample(Sample::POSES / group.len().min(SAMPLED))?;
        if let Some(size) =
            draft.clip.stated.size.filter(|&size| hints.size.is_none() && fits_only_swapped(&sample, size))
        {
            let (name, ImageSize { width, height }) = (&draft.name, size);
            let text = format!("`{name}` fits an image of {height}x{width}, not the stated {size}");
            planned.warn(format!("{text}; `img_shape` is (height, width), and --size overrides it").into());
        }
        pooled.append(sample);
    }
    Convention::settle(&pooled, &group[0].clip.stated, hints).map(Arc::new)
}

fn fits_only_swapped(sample: &Sample, size: ImageSize) -> bool {
    let beyond = |channel, side: u32| sample.channel(channel).filter(|&value| value > 1.05 * side as f32).count();
    let outside = |width, height| beyond(0, width) + beyond(1, height);
    outside(size.height, size.width) == 0 && outside(size.width, size.height) * 5 > sample.channel(0).count()
}
