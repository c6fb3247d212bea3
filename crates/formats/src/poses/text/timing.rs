//! Frame numbers and a frame rate from the times that a file gives its frames.

use fallscope_core::FrameRate;

/// Seconds in a unit, judged by the usual step between frames, which no camera makes a whole second.
fn unit(step: f64) -> Option<f64> {
    [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|unit| (0.0015..0.9).contains(&(step * unit)))
}

/// Times are rounded, so a rate within half a percent of a whole number or of NTSC's is that.
fn tidy(fps: f64) -> Option<FrameRate> {
    let usual = [fps.round(), fps.round() * 1000.0 / 1001.0];
    let is_ntsc = [24.0, 30.0, 60.0].contains(&fps.round()) && (fps / usual[1] - 1.0).abs() < 2e-4;
    let nearest = usual[usize::from(is_ntsc)];
    FrameRate::new(if (fps / nearest - 1.0).abs() < 0.005 { nearest } else { fps })
}

/// The rate that two frames' numbers and times give.
pub fn rate(first: (u64, f64), last: (u64, f64)) -> Option<FrameRate> {
    let step = (last.1 - first.1) / last.0.checked_sub(first.0)? as f64;
    tidy(1.0 / (step * unit(step)?))
}

/// The frame of each of the times, which are in order. A gap of several steps leaves frames out.
pub fn frames(times: &[f64]) -> Vec<u64> {
    let mut steps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    let median = steps.get(steps.len() / 2).copied().unwrap_or(f64::INFINITY);
    // The mean of the single steps is free of the rounding that their median has.
    steps.retain(|&step| (0.5 * median..1.5 * median).contains(&step));
    let step = steps.iter().sum::<f64>() / steps.len() as f64;
    // A time in seconds or milliseconds near 0 is a place in a video; any other is a clock's reading.
    let in_video = |start: &f64| unit(step).is_some_and(|unit| unit >= 1e-3 && start * unit < 600.0);
    let first = times.first().copied().filter(in_video).map_or(0, |start| (start / step).round() as u64);
    let advance = |frame: &mut u64, pair: &[f64]| {
        if pair[1] != pair[0] {
            *frame = frame.saturating_add((((pair[1] - pair[0]) / step + 0.25) as u64).max(1));
        }
        Some(*frame)
    };
    times.first().map(|_| first).into_iter().chain(times.windows(2).scan(first, advance)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unit_of_time_follows_from_the_step() {
        for end in [10.0, 10_000.0, 1e7, 1e10] {
            assert_eq!(rate((0, 0.0), (250, end)), Some(FrameRate::SAFER), "{end}");
        }
        assert_eq!(rate((0, 0.0), (250, 250.0)), None, "a count of frames is no time");
        assert_eq!(rate((0, 0.0), (3000, 100_100.0)).unwrap().get(), 30000.0 / 1001.0);
    }

    #[test]
    fn skipped_frames_stay_skipped_and_people_share_a_frame() {
        assert_eq!(frames(&[67.0, 100.0, 100.0, 133.0, 167.0, 300.0, 333.0]), [2, 3, 3, 4, 5, 9, 10]);
        assert_eq!(frames(&[1.7e9, 1.7e9 + 0.04, 1.7e9 + 0.08]), [0, 1, 2]);
    }
}
