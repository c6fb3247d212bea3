//! Films a body with a camera that could hang in any room.

use std::f32::consts::PI;

use fallscope_models::tcn::JOINTS;
use glam::{Quat, Vec2, Vec3};

use super::{
    Clip, Figure,
    body::{Body, Build},
};
use crate::random::Random;

/// The clip as a random person, seen from any side and from 0.6 to 3 m above the floor.
pub fn film(clip: &Clip<Body>, random: &mut Random) -> Clip<Figure> {
    let places: Vec<_> = clip.frames.iter().filter(|(body, _)| body.is_whole()).map(|(body, _)| body.pelvis).collect();
    let middle = (places.iter().sum::<Vec3>() / places.len() as f32).with_y(0.0);
    let reach = places.iter().map(|place| place.with_y(0.0).distance(middle)).fold(0.0, f32::max);

    let (height, distance) = (random.within(0.6..3.0), reach + random.scale(1.8..6.0));
    let around = Quat::from_rotation_y(random.around(PI));
    let position = middle + around * Vec3::new(0.0, height, distance);
    // The camera looks along its own -z, near the body but not at it.
    let pitch = (0.8 - height).atan2(distance) + random.around(0.15);
    let aim = Quat::from_rotation_y(random.around(0.35)) * Quat::from_rotation_x(pitch);
    let to_camera = (around * aim * Quat::from_rotation_z(random.normal() * 0.05)).inverse();

    let build = Build::new(random);
    let project = |point: Vec3| {
        let seen = to_camera * (point - position);
        if seen.z < -0.4 { Vec2::new(seen.x, -seen.y) / -seen.z } else { Vec2::NAN }
    };
    let figure = |body: &Body| {
        if body.is_whole() { build.apply(body).points().map(project) } else { [Vec2::NAN; JOINTS.len()] }
    };
    Clip { frames: clip.frames.iter().map(|(body, label)| (figure(body), *label)).collect() }
}
