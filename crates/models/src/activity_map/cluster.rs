//! Candidates for a basis as cluster centres.

use super::{JOINTS, Pose, placed};

/// The most poses that are clustered. Of more, evenly spaced ones are taken.
const MOST_POSES: usize = 4096;
const ROUNDS: usize = 12;

/// The scalar product, in separate lanes that the compiler turns into vectors.
#[inline]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let folded: [f32; 4] =
        std::array::from_fn(|lane| (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]));
    folded.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

fn spaced<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|index| items[(2 * index + 1) * items.len() / (2 * count)]).collect()
}

/// Up to `count` centres of the aligned poses that have all their joints, by Lloyd's k-means from evenly spaced poses.
/// There are fewer where the poses are too few or too alike.
pub fn centres(poses: &[Pose], count: usize) -> Vec<Pose> {
    let whole: Vec<&Pose> = poses.iter().filter(|pose| pose.iter().all(|joint| !joint[0].is_nan())).collect();
    let poses = spaced(&whole, MOST_POSES);
    let mut centres: Vec<Pose> = spaced(&poses, count).into_iter().copied().collect();
    for _ in 0..ROUNDS {
        // The nearest centre has the largest pose · centre − |centre|² / 2.
        let halves: Vec<f32> = centres.iter().map(|own| dot(own.as_flattened(), own.as_flattened()) / 2.0).collect();
        let mut sums = vec![([[0.0; 3]; JOINTS.len()], 0.0); centres.len()];
        for pose in poses.iter().map(|pose| pose.as_flattened()) {
            let nearness = centres.iter().zip(&halves).map(|(centre, half)| dot(centre.as_flattened(), pose) - half);
            let Some((nearest, _)) = nearness.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
            let (sum, members) = &mut sums[nearest];
            sum.as_flattened_mut().iter_mut().zip(pose).for_each(|(total, value)| *total += value);
            *members += 1.0;
        }
        sums.retain(|&(_, members)| members > 0.0);
        centres = sums.iter().map(|(sum, members)| sum.map(|joint| joint.map(|total| total / members))).collect();
    }
    centres.iter().map(placed).collect()
}

#[cfg(test)]
mod tests {
    use fallscope_testkit::assert_close;

    use super::{
        super::{NOBODY, poses::tests::STANDING},
        *,
    };

    fn with_head_at(x: f32) -> Pose {
        let mut pose = STANDING;
        pose[3][0] = x;
        pose
    }

    #[test]
    fn centres_are_the_means_of_separate_groups() {
        let poses: Vec<_> =
            [0.0, 0.01, 0.02, 0.03, 0.04, 0.5, 0.7].map(with_head_at).into_iter().chain([NOBODY]).collect();
        assert_close(
            &centres(&poses, 2).iter().map(|pose| pose[3][0]).collect::<Vec<_>>(),
            &[0.02, 0.6],
            1e-5,
            "heads",
        );
    }

    #[test]
    fn equal_poses_give_one_centre_and_none_give_none() {
        assert_eq!((centres(&[STANDING; 9], 4).len(), centres(&[NOBODY], 4).len()), (1, 0));
    }
}
