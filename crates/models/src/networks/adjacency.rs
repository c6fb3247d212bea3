//! The graphs that graph networks start from, indexed (subset, source joint, target joint).
//! Checkpoints store their own; these serve training.

use fallscope_graph::Tensor;

use super::JOINTS;

/// Each COCO joint's parent. The nose is the root.
const PARENTS: [usize; JOINTS] = [0, 0, 0, 1, 2, 0, 0, 5, 6, 7, 8, 5, 6, 11, 12, 13, 14];

/// Stacks subsets of links, with each target's incoming links scaled to sum to 1.
fn normalised(subsets: usize, nodes: usize, linked: impl Fn(usize, usize, usize) -> bool) -> Tensor {
    Tensor::from_fn(&[subsets, nodes, nodes], |at| {
        let incoming = || (0..nodes).filter(|&source| linked(at[0], source, at[2])).count();
        if linked(at[0], at[1], at[2]) { 1.0 / incoming() as f32 } else { 0.0 }
    })
}

/// ST-GCN++'s three subsets: each joint itself, from its parent, and from its children.
pub fn spatial() -> Tensor {
    normalised(3, JOINTS, |subset, source, target| match subset {
        0 => source == target,
        1 => source != target && PARENTS[target] == source,
        _ => source != target && PARENTS[source] == target,
    })
}

/// Bones between two joints. A parent always has a lower number than its child.
fn hops(a: usize, b: usize) -> usize {
    if a == b { 0 } else { 1 + hops(a.min(b), PARENTS[a.max(b)]) }
}

/// MS-G3D's scales over `frames` copies of the skeleton: scale k links nodes exactly k steps apart, and each to itself.
/// A joint is one step from itself and its neighbours in every other copy.
pub fn scales(count: usize, frames: usize) -> Tensor {
    normalised(count, frames * JOINTS, |scale, source, target| {
        source == target || hops(source % JOINTS, target % JOINTS).max(1) == scale
    })
}
