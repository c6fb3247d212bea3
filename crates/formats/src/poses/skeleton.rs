//! Settles which joint is which.

use fallscope_core::{Joint, JointMap, Layout, Track, anatomy::Fit};

use super::{Assumption, Hints, Setting, Stated};
use crate::{Error, Result};

/// Poses that miss a layout's proportions by more than this are not bodies in that layout.
pub(super) const MISFIT: f32 = 0.45;
/// The misfit up to which poses can be a badly tracked body.
const DISTORTED: f32 = 0.6;
/// Skeletons of animals and hands have fewer joints than this.
const TELLING_COUNT: usize = 26;
/// How much better one reading must fit than another to settle the matter.
pub(super) const MARGIN: f32 = 0.06;

/// A layout, and the way to it from joints in another order.
#[derive(Clone, Debug)]
pub(super) struct Skeleton {
    pub layout: Layout,
    pub map: Option<JointMap>,
}

impl Skeleton {
    fn plain(layout: Layout) -> Self {
        Self { layout, map: None }
    }

    fn mapped(joints: &[Joint], layout: Layout) -> Self {
        Self { layout, map: Some(JointMap::between(joints, layout.joints())) }
    }

    /// The poses in the layout's order.
    pub fn arrange(&self, poses: Track) -> Track {
        self.map.as_ref().map(|map| map.apply(&poses)).unwrap_or(poses)
    }

    pub fn fit(&self, poses: &Track) -> Option<Fit> {
        Fit::of(&self.arrange(poses.clone()), self.layout)
    }
}

/// What became of the question.
pub(super) enum Verdict {
    /// With the assumption, if nobody stated it.
    Settled(Skeleton, Option<Assumption>),
    /// What is unclear, and the layouts that it may be.
    Open(String, Vec<Layout>),
}

/// The layouts with as many joints as the poses, the best fit first. Too little of a body fits every layout.
pub(super) fn ranked(poses: &Track) -> Vec<(Layout, f32)> {
    let same_count = Layout::ALL.into_iter().filter(|layout| layout.joints().len() == poses.joints);
    let misfit = |layout| Fit::of(poses, layout).map_or(MISFIT, |fit| fit.misfit);
    let mut ranked: Vec<_> = same_count.map(|layout| (layout, misfit(layout))).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

/// The skeleton that joint names, the user or the file state.
pub(super) fn stated(joints: usize, stated: &Stated, hints: &Hints) -> Result<Option<Skeleton>> {
    if let Some(named) = stated.joints.as_ref().filter(|named| named.len() == joints) {
        let mapped = || Layout::nearest(named).map(|layout| Skeleton::mapped(named, layout));
        if let Some(skeleton) = Layout::of_joints(named).map(Skeleton::plain).or_else(mapped) {
            return Ok(Some(skeleton));
        }
    }
    let mut given = [hints.layout, stated.layout].into_iter().flatten();
    match (given.clone().find(|layout| layout.joints().len() == joints), given.next()) {
        (Some(layout), _) => Ok(Some(Skeleton::plain(layout))),
        (None, Some(layout)) if joints > 0 => {
            let cause = format!("the poses have {joints} joints, and {layout} has {}", layout.joints().len());
            Err(Error::new(cause).remedy("give another --layout, or none"))
        }
        (None, _) => Ok(None),
    }
}

/// Judges by the proportions of the bones.
pub(super) fn judge(poses: &Track, stated: &Stated) -> Verdict {
    let settled = |skeleton: Skeleton, reason: &str| {
        let assumption = Assumption::new(Setting::Layout, skeleton.layout, reason);
        Verdict::Settled(skeleton, Some(assumption))
    };
    let (joints, ranked) = (poses.joints, ranked(poses));
    if poses.coords.is_empty() {
        let layout = ranked.first().map_or(Layout::Coco17, |best| best.0);
        return Verdict::Settled(Skeleton::plain(layout), None);
    }
    // BODY_25B, BODY_135 and Halpe's 136 joints all begin with COCO's.
    let begins_as_coco = (joints > 17).then(|| Skeleton::mapped(Layout::Coco17.joints(), Layout::Coco17));
    let begins_as_coco =
        begins_as_coco.filter(|coco| coco.fit(poses).is_some_and(|fit| fit.misfit < MISFIT - 2.0 * MARGIN));
    // Bad tracking distorts a body, which is forgiven where the count of joints leaves little doubt.
    let tolerance = if joints >= TELLING_COUNT { DISTORTED } else { MISFIT };
    let best = ranked.first().copied().filter(|&(_, misfit)| misfit <= tolerance);
    let is_clear = |misfit: f32| ranked.get(1).is_none_or(|second| second.1 - misfit >= MARGIN);
    let usual = ranked.iter().find(|(layout, _)| stated.usual.contains(layout));
    match (best, usual, begins_as_coco) {
        (_, Some(&(layout, misfit)), _) if misfit <= MISFIT => settled(Skeleton::plain(layout), USUAL),
        (Some((layout, misfit)), ..) if is_clear(misfit) => {
            settled(Skeleton::plain(layout), "the bones have human proportions in this order")
        }
        (None, _, Some(coco)) => settled(coco, "the first 17 joints have human proportions in this order"),
        (_, Some(&(layout, _)), _) => settled(Skeleton::plain(layout), USUAL),
        (Some(_), ..) => Verdict::Open(format!("the {joints} joints suit more than one layout"), layouts(&ranked)),
        (None, ..) if ranked.is_empty() => {
            Verdict::Open(format!("the {joints} joints are not those of a human body in any known layout"), Vec::new())
        }
        (None, ..) => {
            let text = format!("the {joints} joints do not have the proportions of a human body in any known layout");
            Verdict::Open(text, layouts(&ranked))
        }
    }
}

const USUAL: &str = "it is this format's usual order";

fn layouts(ranked: &[(Layout, f32)]) -> Vec<Layout> {
    ranked.iter().map(|&(layout, _)| layout).collect()
}
