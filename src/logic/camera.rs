//! From a pose's coordinates to places on the stage.

use serde::{Deserialize, Serialize};

/// The box that a recording's joints move in. Depth is 0 for 2D poses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub low: [f32; 3],
    pub high: [f32; 3],
}

impl Bounds {
    /// Around the points, leaving out the farthest strays on each side so that one bad frame does not shrink the rest.
    pub fn around<'a>(points: impl Iterator<Item = &'a [f32]>) -> Self {
        let mut axes: [Vec<f32>; 3] = Default::default();
        for point in points.filter(|point| point.iter().all(|value| value.is_finite())) {
            axes.iter_mut().zip(point).for_each(|(axis, &value)| axis.push(value));
        }
        axes.iter_mut().for_each(|axis| axis.sort_unstable_by(f32::total_cmp));
        let inner = |axis: &[f32], from_top: bool| {
            let strays = axis.len() / 500;
            let rank = if from_top { axis.len().saturating_sub(strays + 1) } else { strays };
            axis.get(rank).copied().unwrap_or(0.0)
        };
        Self {
            low: axes.each_ref().map(|axis| inner(axis, false)),
            high: axes.each_ref().map(|axis| inner(axis, true)),
        }
    }

    /// The middle of the box.
    pub fn centre(self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    /// Its sides.
    pub fn size(self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.high[axis] - self.low[axis])
    }
}

/// Where the viewer of a 3D scene stands, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Around the vertical.
    pub turn: f32,
    /// Above the horizon.
    pub tilt: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { turn: 0.45, tilt: 0.3 }
    }
}

impl Orbit {
    /// After a drag of so many pixels.
    pub fn dragged(self, right: f32, down: f32) -> Self {
        Self { turn: self.turn + right / 150.0, tilt: (self.tilt + down / 150.0).clamp(-0.2, 1.5) }
    }
}

/// A projection that fits some bounds into a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    target: [f32; 3],
    middle: [f32; 2],
    /// Pixels for each unit.
    pub scale: f32,
    /// With the viewer's distance from the target.
    orbit: Option<(Orbit, f32)>,
}

impl Camera {
    /// For image coordinates, y down.
    pub fn flat(bounds: Bounds, middle: [f32; 2], room: [f32; 2]) -> Self {
        let [width, height, _] = bounds.size().map(|side| side.max(1e-6));
        Self { target: bounds.centre(), middle, scale: (room[0] / width).min(room[1] / height), orbit: None }
    }

    /// For right-handed coordinates, y up.
    pub fn orbiting(bounds: Bounds, middle: [f32; 2], room: [f32; 2], orbit: Orbit) -> Self {
        let [x, y, z] = bounds.size().map(|side| side.max(1e-6));
        let across = x.hypot(z);
        let scale = (room[0] / across).min(room[1] / y.max(across * 0.6));
        Self { target: bounds.centre(), middle, scale, orbit: Some((orbit, 4.0 * across.hypot(y))) }
    }

    /// A point's place on the stage, and how near the viewer it is.
    pub fn project(&self, point: [f32; 3]) -> ([f32; 2], f32) {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.target[axis]);
        let place = |x: f32, y: f32| [self.middle[0] + x * self.scale, self.middle[1] + y * self.scale];
        let Some((orbit, distance)) = self.orbit else { return (place(x, y), 0.0) };
        let rotate =
            |a: f32, b: f32, angle: f32| (a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos());
        let (z, x) = rotate(z, x, orbit.turn);
        let (y, near) = rotate(y, z, orbit.tilt);
        let perspective = distance / (distance - near).max(distance * 0.1);
        (place(x * perspective, -y * perspective), near)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOX: Bounds = Bounds { low: [0.0; 3], high: [4.0, 2.0, 4.0] };

    #[test]
    fn missing_joints_and_strays_do_not_widen_the_bounds() {
        let mut points = [[1.0, 2.0], [3.0, 8.0]].repeat(400);
        points.extend([[f32::NAN; 2], [9e9, 2.0]]);
        let bounds = Bounds::around(points.iter().map(|point| &point[..]));
        assert_eq!(bounds, Bounds { low: [1.0, 2.0, 0.0], high: [3.0, 8.0, 0.0] });
    }

    #[test]
    fn an_image_is_fitted_without_stretching() {
        let camera = Camera::flat(BOX, [50.0, 50.0], [100.0, 100.0]);
        assert_eq!([BOX.low, BOX.high].map(|corner| camera.project(corner).0), [[0.0, 25.0], [100.0, 75.0]]);
    }

    #[test]
    fn from_above_the_near_floor_is_lower_and_heads_are_higher() {
        let camera = Camera::orbiting(BOX, [0.0; 2], [100.0; 2], Orbit { turn: 0.0, tilt: 0.5 });
        let [near, far, head] = [[2., 0., 4.], [2., 0., 0.], [2., 2., 0.]].map(|point| camera.project(point));
        assert!(near.0[1] > far.0[1] && far.0[1] > head.0[1] && near.1 > far.1);
    }
}
