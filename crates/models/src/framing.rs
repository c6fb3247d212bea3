//! Moves a track into the coordinates that a model was trained on.

use fallscope_core::{ImageSize, Space, Track};

/// The benchmark's frame, in pixels.
pub(crate) const FRAME: [f32; 2] = [ImageSize::SAFER.width as f32, ImageSize::SAFER.height as f32];
/// How large a 3D body is drawn: an adult fills about two fifths of the frame's height.
const PIXELS_PER_METRE: f32 = 250.0;
/// A lifter's unit is half the frame's width.
const PIXELS_PER_UNIT: f32 = FRAME[0] / 2.0;
/// How far a camera that views 3D poses looks down, in radians. From above, a fall away from it still shows.
const PITCH: f32 = 0.35;

fn each_joint<const FROM: usize, const TO: usize>(track: Track, to: impl Fn([f32; FROM]) -> [f32; TO]) -> Track {
    let coords = track.coords.as_chunks().0.iter().flat_map(|&joint| to(joint)).collect();
    Track { dims: TO, coords, ..track }
}

/// The mean of one coordinate over the joints that were seen.
fn mean(track: &Track, dim: usize) -> f32 {
    let seen = track.coords.iter().skip(dim).step_by(track.dims).filter(|value| value.is_finite());
    let (sum, count) = seen.fold((0.0, 0.0), |(sum, count), &value| (sum + f64::from(value), count + 1.0));
    (sum / f64::max(count, 1.0)) as f32
}

/// The smallest usual image size that holds nearly all joints. Estimators put a few outside the picture.
pub(crate) fn likely_size(track: &Track) -> ImageSize {
    const USUAL: [(u32, u32); 7] =
        [(320, 240), (640, 480), (1280, 720), (1920, 1080), (1080, 1920), (3840, 2160), (2160, 3840)];
    let seen = || track.coords.as_chunks::<2>().0.iter().filter(|joint| !joint[0].is_nan());
    let outside =
        |&(width, height): &(u32, u32)| seen().filter(|[x, y]| *x > width as f32 || *y > height as f32).count();
    let allowed = seen().count() / 20;
    let (width, height) = USUAL.into_iter().find(|size| outside(size) <= allowed).unwrap_or((7680, 4320));
    ImageSize { width, height }
}

/// Stretches an image of `size` over the benchmark's frame, axis by axis, as the benchmark did with its own footage.
/// With `pad_upright`, an image taller than wide is first centred in a 4:3 one, or bodies would be three times too wide.
pub(crate) fn stretch(track: Track, size: ImageSize, pad_upright: bool) -> Track {
    let (width, height) = (size.width as f32, size.height as f32);
    let padded = if pad_upright && width < height { height * 4.0 / 3.0 } else { width };
    let (margin, scale) = ((padded - width) / 2.0, [FRAME[0] / padded, FRAME[1] / height]);
    each_joint(track, |[x, y]| [(x + margin) * scale[0], y * scale[1]])
}

/// A view of 3D poses in the benchmark's frame, centred on where the person mostly is.
pub(crate) fn project(track: Track, space: Space) -> Track {
    let (sin, cos) = PITCH.sin_cos();
    let flat = match space {
        Space::World => each_joint(track, |[x, y, z]| [x * PIXELS_PER_METRE, (z * sin - y * cos) * PIXELS_PER_METRE]),
        _ => each_joint(track, |[x, y, _]| [x * PIXELS_PER_UNIT, y * PIXELS_PER_UNIT]),
    };
    let shift = [0, 1].map(|dim| FRAME[dim] / 2.0 - mean(&flat, dim));
    each_joint(flat, |[x, y]| [x + shift[0], y + shift[1]])
}

/// Human3.6M joints in metres, as a lifter would give them: in its axes and units, from the pelvis.
pub(crate) fn as_lifted(track: Track) -> Track {
    let scale = PIXELS_PER_METRE / PIXELS_PER_UNIT;
    let mut track = each_joint(track, |[x, y, z]| [x * scale, -y * scale, -z * scale]);
    for frame in track.coords.as_chunks_mut::<3>().0.chunks_exact_mut(track.joints) {
        let pelvis = frame[0];
        frame.iter_mut().for_each(|joint| *joint = [0, 1, 2].map(|dim| joint[dim] - pelvis[dim]));
    }
    track
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(dims: usize, coords: &[f32]) -> Track {
        Track { start: 0, joints: coords.len() / dims, dims, coords: coords.to_vec(), confidence: None }
    }

    #[test]
    fn a_landscape_image_is_stretched_axis_by_axis() {
        let size = ImageSize { width: 320, height: 240 };
        assert_eq!(stretch(track(2, &[160., 60.]), size, true).coords, [960., 270.]);
    }

    #[test]
    fn an_upright_image_is_distorted_no_more_than_a_four_by_three_one() {
        let square = track(2, &[540., 960., 640., 1060.]);
        let coords = stretch(square, ImageSize { width: 1080, height: 1920 }, true).coords;
        assert_eq!(coords, [960., 540., 1035., 596.25]);
    }

    #[test]
    fn the_likely_size_holds_the_joints() {
        assert_eq!(likely_size(&track(2, &[600., 100., 10., 470.])), ImageSize { width: 640, height: 480 });
        assert_eq!(likely_size(&track(2, &[600., 1500.])), ImageSize { width: 1080, height: 1920 });
    }

    #[test]
    fn what_is_higher_in_the_world_is_higher_in_the_view() {
        let coords = project(track(3, &[0., 1.7, 0., 0., 0., 0.]), Space::World).coords;
        assert!(coords[1] < 400. && coords[3] > 680., "{coords:?}");
    }
}
