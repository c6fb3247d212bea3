//! Stick figures, in an image or over a floor.

use fallscope_core::{Joint, Layout, Side, Space};
use fallscope_report::{Anchor, Colour, Figure, Paint, Shape};

use super::{figure, line, rect, text};
use crate::{
    logic::{
        camera::{Bounds, Camera, Orbit},
        take,
    },
    messages::Clip,
};

/// The colour of each side of the body.
pub const fn side_colour(side: Side) -> Colour {
    match side {
        Side::Left => Colour([0x2f, 0x86, 0xe8]),
        Side::Right => Colour([0xe0, 0x8e, 0x0b]),
    }
}

const BYSTANDER: Paint = Paint::Fixed(Colour([0x8a, 0x93, 0xa3]));

/// How to look at a clip.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub frame: usize,
    /// The frames between the fading poses that trail the person.
    pub trail: usize,
    pub orbit: Orbit,
    /// The size of a video that lies underneath, whose picture the poses must meet.
    pub video: Option<[f32; 2]>,
}

/// Everybody at one frame.
pub fn stage(clip: &Clip, shot: Shot, size: [f32; 2]) -> Figure {
    let middle = size.map(|side| side / 2.0);
    let image = if let Space::Pixels(Some(image)) = clip.space {
        Some([image.width as f32, image.height as f32])
    } else {
        None
    };
    // The captions take the top and the bottom, and a head reaches beyond its joints.
    let (top, bottom) = (36.0 + size[1] * 0.07, size[1] * 0.97 - 24.0);
    let (centre, room) = ([middle[0], top.midpoint(bottom)], [size[0] * 0.85, bottom - top]);
    let mut lens = Lens::new(clip.layout, clip.space, clip.bounds, centre, room, shot.orbit);
    let mut shapes = match shot.video.filter(|_| clip.space.dims() == 2) {
        Some(video) => {
            let [width, height] = image.unwrap_or(video);
            lens.camera = Camera::flat(Bounds { low: [0.0; 3], high: [width, height, 0.0] }, middle, size);
            lens = lens.over_video();
            Vec::new()
        }
        None if clip.space.dims() == 2 => lens.backdrop(image, size),
        None => lens.floor(),
    };
    for (index, person) in clip.people.iter().enumerate() {
        let chosen = index == clip.chosen;
        let earlier =
            (1..=2).filter(|_| chosen && shot.video.is_none()).filter_map(|n| shot.frame.checked_sub(n * shot.trail));
        shapes.extend(
            earlier.filter_map(|frame| person.pose(frame)).flat_map(|pose| lens.body(&pose, Some(Paint::Faint))),
        );
        let Some(pose) = person.pose(shot.frame) else { continue };
        shapes.extend(lens.body(&pose, (!chosen).then_some(BYSTANDER)));
        let top = lens.places(&pose).into_iter().flatten().map(|place| place.0).min_by(|a, b| a[1].total_cmp(&b[1]));
        let tag = top.filter(|_| clip.people.len() > 1);
        shapes
            .extend(tag.map(|[x, y]| text([x, y - 18.0], format!("Person {}", index + 1), Anchor::Middle, Paint::Ink)));
    }
    figure("Skeleton", size, shapes)
}

/// The estimator is guessing at a joint whose visibility is lower.
const VISIBLE: f32 = 0.5;

/// The estimator's landmarks, over a picture of the size `picture` that is fitted into `size`.
pub fn overlay(landmarks: &[f32], picture: [f32; 2], size: [f32; 2]) -> Figure {
    let place =
        |&[x, y, seen]: &[f32; 3]| if seen < VISIBLE / 2.0 { [f32::NAN; 2] } else { [x * picture[0], y * picture[1]] };
    let pose: Vec<_> = landmarks.as_chunks().0.iter().flat_map(place).collect();
    let (bounds, middle) = (Bounds { low: [0.0; 3], high: [picture[0], picture[1], 0.0] }, size.map(|side| side / 2.0));
    let lens = Lens::new(Some(take::LAYOUT), Space::Pixels(None), bounds, middle, size, Orbit::default());
    figure("Skeleton", size, lens.over_video().body(&pose, None))
}

/// Whether the estimator sees a knee, without which standing looks like sitting.
pub fn shows_legs(landmarks: &[f32]) -> bool {
    let knees = [Side::Left, Side::Right].into_iter().filter_map(|side| take::LAYOUT.find(Joint::Knee(side)));
    knees.filter_map(|knee| landmarks.get(3 * knee + 2)).any(|&seen| seen >= VISIBLE)
}

/// One pose, filling the picture.
pub fn portrait(layout: Option<Layout>, space: Space, pose: &[f32], size: [f32; 2]) -> Figure {
    figure("Skeleton", size, Lens::around(layout, space, pose, size).body(pose, None))
}

/// The chosen person in grey, with a disc on each joint whose area is its `weight`, from 0 to 1.
pub fn weighed(clip: &Clip, frame: usize, weight: impl Fn(Joint) -> f32, paint: Paint, size: [f32; 2]) -> Figure {
    let pose = clip.people.get(clip.chosen).and_then(|person| person.pose(frame)).unwrap_or_default();
    let lens = Lens::around(clip.layout, clip.space, &pose, size);
    let mut shapes = lens.body(&pose, Some(BYSTANDER));
    for (&joint, place) in clip.layout.iter().flat_map(|layout| layout.joints()).zip(lens.places(&pose)) {
        let radius = weight(joint).clamp(0.0, 1.0).sqrt() * size[1] / 14.0;
        shapes.extend(place.filter(|_| radius > 1.5).map(|(centre, _)| Shape::Circle { centre, radius, paint }));
    }
    figure("Skeleton", size, shapes)
}

/// Draws the poses of one layout through a camera.
pub struct Lens {
    layout: Option<Layout>,
    space: Space,
    bounds: Bounds,
    camera: Camera,
    /// The width of a limb.
    stroke: f32,
    /// Whether a picture of the person lies underneath.
    over_video: bool,
}

impl Lens {
    /// Fits `bounds` into `room` around `middle`.
    pub fn new(
        layout: Option<Layout>,
        space: Space,
        bounds: Bounds,
        middle: [f32; 2],
        room: [f32; 2],
        orbit: Orbit,
    ) -> Self {
        let (a, b) = (upright(space, bounds.low), upright(space, bounds.high));
        let bounds = Bounds { low: [0, 1, 2].map(|i| a[i].min(b[i])), high: [0, 1, 2].map(|i| a[i].max(b[i])) };
        let camera = if space.dims() == 2 {
            Camera::flat(bounds, middle, room)
        } else {
            Camera::orbiting(bounds, middle, room, orbit)
        };
        Self { layout, space, bounds, camera, stroke: (room[1] / 50.0).clamp(2.0, 9.0), over_video: false }
    }

    fn around(layout: Option<Layout>, space: Space, pose: &[f32], size: [f32; 2]) -> Self {
        let (bounds, middle) = (Bounds::around(pose.chunks_exact(space.dims())), [size[0] / 2.0, size[1] * 0.44]);
        Self::new(layout, space, bounds, middle, size.map(|side| side * 0.66), Orbit::default())
    }

    /// The same with finer limbs, for a body that fills only a part of its bounds.
    pub fn thinner(self) -> Self {
        Self { stroke: self.stroke * 0.7, ..self }
    }

    /// The same with fine, light lines and no head, which would hide the face.
    fn over_video(self) -> Self {
        Self { over_video: true, stroke: self.stroke * 0.55, ..self }
    }

    /// Where each joint that was seen is on the stage, and how near.
    fn places(&self, pose: &[f32]) -> Vec<Option<([f32; 2], f32)>> {
        let point = |joint: &[f32]| upright(self.space, [0, 1, 2].map(|axis| joint.get(axis).copied().unwrap_or(0.0)));
        let place = |joint: &[f32]| joint.iter().all(|x| x.is_finite()).then(|| self.camera.project(point(joint)));
        pose.chunks_exact(self.space.dims()).map(place).collect()
    }

    /// A stick figure: in one paint, or with a colour for each side.
    pub fn body(&self, pose: &[f32], plain: Option<Paint>) -> Vec<Shape> {
        let places = self.places(pose);
        let place = |index: usize| places.get(index).copied().flatten();
        let Some(layout) = self.layout else {
            let dot = |&(centre, _): &_| Shape::Circle {
                centre,
                radius: self.stroke / 2.0,
                paint: plain.unwrap_or(Paint::Ink),
            };
            return places.iter().flatten().map(dot).collect();
        };
        let joints = layout.joints();
        let middle = if self.over_video { Paint::Fixed(Colour([255; 3])) } else { Paint::Ink };
        let paint = |side: Option<Side>| plain.or(side.map(|side| Paint::Fixed(side_colour(side)))).unwrap_or(middle);
        let in_face = |index: usize| matches!(joints[index], Joint::Eye(_) | Joint::Ear(_) | Joint::Nose | Joint::Head);

        let mut parts: Vec<(f32, Shape)> = Vec::new();
        for (outer, inner) in layout.bones().into_iter().filter(|&(outer, inner)| !in_face(outer) && !in_face(inner)) {
            let (Some(from), Some(to)) = (place(outer), place(inner)) else { continue };
            let side = joints[outer].side().filter(|&side| joints[inner].side().is_none_or(|other| other == side));
            parts.push((from.1.midpoint(to.1), line([from.0, to.0], self.stroke, paint(side))));
        }
        parts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut shapes: Vec<_> = parts.into_iter().map(|part| part.1).collect();
        let at = |wanted: &dyn Fn(usize) -> bool| -> Vec<_> {
            (0..joints.len()).filter(|&index| wanted(index)).filter_map(|index| Some(place(index)?.0)).collect()
        };
        let shoulders = at(&|index| matches!(joints[index], Joint::Shoulder(_)));
        if !self.over_video {
            shapes.extend(self.head(&at(&in_face), &shoulders, paint(None)));
        }
        if plain == Some(Paint::Faint) {
            return shapes;
        }
        for (index, &joint) in joints.iter().enumerate().filter(|(_, joint)| **joint != Joint::Other) {
            let radius = self.stroke * if in_face(index) && !self.over_video { 0.3 } else { 0.8 };
            shapes.extend(place(index).map(|(centre, _)| Shape::Circle { centre, radius, paint: paint(joint.side()) }));
        }
        shapes
    }

    /// A disc under the points of the face, on a neck from between the shoulders.
    fn head(&self, face: &[[f32; 2]], shoulders: &[[f32; 2]], paint: Paint) -> Vec<Shape> {
        let middle = |points: &[[f32; 2]]| {
            (!points.is_empty())
                .then(|| [0, 1].map(|axis| points.iter().map(|at| at[axis]).sum::<f32>() / points.len() as f32))
        };
        let Some([x, y]) = middle(face) else { return Vec::new() };
        let away = |at: &[f32; 2]| (at[0] - x).hypot(at[1] - y);
        let neck = middle(shoulders);
        let radius = face
            .iter()
            .map(|at| away(at) * 1.15)
            .chain(neck.map(|at| away(&at) * 0.33))
            .fold(self.stroke * 1.5, f32::max);
        let neck = neck.filter(|_| paint != Paint::Faint).map(|at| line([at, [x, y]], self.stroke, paint));
        neck.into_iter().chain([Shape::Circle { centre: [x, y], radius, paint }]).collect()
    }

    /// Dots over the part of the stage that the camera's picture covers.
    fn backdrop(&self, image: Option<[f32; 2]>, size: [f32; 2]) -> Vec<Shape> {
        const APART: usize = 24;
        let corners = |[width, height]: [f32; 2]| [[0.0; 3], [width, height, 0.0]].map(|at| self.camera.project(at).0);
        let [from, to] = image.map_or([[0.0; 2], size], corners);
        let along = |axis: usize| (from[axis].max(4.0) as usize..to[axis].min(size[axis]) as usize).step_by(APART);
        along(0).flat_map(|x| along(1).map(move |y| rect(x as f32, y as f32, 2.0, 2.0, Paint::Faint))).collect()
    }

    /// A grid under the lowest joint.
    fn floor(&self) -> Vec<Shape> {
        const LINES: i8 = 5;
        let ([x, _, z], y) = (self.bounds.centre(), self.bounds.low[1]);
        let reach = self.bounds.size().into_iter().fold(0.0, f32::max) * 0.65;
        let at = |east: f32, south: f32| self.camera.project([x + east, y, z + south]).0;
        let offsets = (-LINES..=LINES).map(|index| reach * f32::from(index) / f32::from(LINES));
        offsets
            .flat_map(|d| [Shape::rule(at(d, -reach), at(d, reach)), Shape::rule(at(-reach, d), at(reach, d))])
            .collect()
    }
}

/// A lifter's y points down and its z away; half a turn about x makes that y up and right-handed.
fn upright(space: Space, [x, y, z]: [f32; 3]) -> [f32; 3] {
    if space == Space::Camera { [x, -y, -z] } else { [x, y, z] }
}
