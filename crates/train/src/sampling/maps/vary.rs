//! Shows a window as another person, facing another way, would have been seen.

use fallscope_models::{
    activity_map::{self, BONES, Pose},
    networks::skeleton::Dims,
};
use glam::{Mat3, Vec3};

use crate::{random::Random, recipe::Maps};

/// Changes the poses of one window as the settings allow, and places them.
pub fn vary(poses: &mut [Pose], settings: &Maps, dims: Dims, random: &mut Random) {
    let Maps { turn, build, noise, .. } = *settings;
    let is_mirrored = settings.mirror && random.chance(0.5);
    let mut view = Mat3::from_rotation_z(random.normal() * build) * (random.normal() * build).exp();
    let mut axes = Vec3::new(1.0, 1.0, 0.0);
    if dims == Dims::Three {
        view *=
            Mat3::from_rotation_x(random.normal() * build) * Mat3::from_rotation_y(random.around(turn).to_radians());
        axes = Vec3::ONE;
    }
    let lengths = BONES.map(|_| (random.normal() * build).exp());
    let habits = BONES.map(|_| random.normal3() * axes * 0.15 * build);
    // Uniform noise, which costs less to draw, with a standard deviation up to the setting.
    let jitter = random.within(0.0..noise) * 3f32.sqrt() * axes;

    for pose in poses {
        let own = if is_mirrored { activity_map::mirrored(pose) } else { *pose }.map(Vec3::from);
        let mut moved = own;
        for ((&(inner, outer), length), habit) in BONES.iter().zip(lengths).zip(habits) {
            let end = moved[inner] + (own[outer] - own[inner]) * length + habit;
            moved[outer] = if own[inner].is_nan() { own[outer] } else { end };
        }
        let mut shake =
            || if noise > 0.0 { jitter * Vec3::from([(); 3].map(|()| random.around(1.0))) } else { Vec3::ZERO };
        *pose = activity_map::placed(&moved.map(|joint| (view * joint + shake()).to_array()));
    }
}

#[cfg(test)]
mod tests {
    use fallscope_testkit::assert_close;

    use super::*;
    use crate::random::Purpose;

    fn varied(settings: Maps, dims: Dims) -> [Pose; 2] {
        let mut random = Random::new(3, Purpose::Start);
        let depth = f32::from(dims == Dims::Three);
        let pose = activity_map::placed(&[(); 17].map(|()| [1.0, 1.0, depth].map(|most| random.around(most))));
        let mut poses = [pose];
        vary(&mut poses, &settings, dims, &mut random);
        [pose, poses[0]]
    }

    #[test]
    fn the_papers_settings_change_nothing() {
        let [before, after] = varied(Maps::default(), Dims::Three);
        assert_close(after.as_flattened(), before.as_flattened(), 1e-5, "joints");
    }

    #[test]
    fn a_turn_is_about_the_vertical() {
        let [before, after] = varied(Maps { turn: 180.0, ..Maps::default() }, Dims::Three);
        let height_and_reach = |pose: Pose| pose.map(|[x, y, z]| [y, x.hypot(z)]).concat();
        assert_close(&height_and_reach(after), &height_and_reach(before), 1e-5, "joints");
        assert!((after[5][0] - before[5][0]).abs() > 0.01);
    }

    #[test]
    fn a_picture_stays_flat() {
        let [_, after] = varied(Maps { turn: 90.0, build: 0.1, noise: 0.1, ..Maps::default() }, Dims::Two);
        assert!(after.iter().all(|joint| joint[2] == 0.0));
    }
}
