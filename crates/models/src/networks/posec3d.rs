//! PoseC3D: a 3D ResNet on joint heatmaps, run on a plain and a mirrored view.

use fallscope_core::Layout;
use fallscope_graph::{Builder, Taps, Value};
use serde::{Deserialize, Serialize};

use super::{Form, JOINTS, WINDOW};

/// Rows and columns of a heatmap.
pub const SIDE: usize = 64;

/// The sizes of a PoseC3D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoseC3d {
    /// Channels of the stem, and inside the first stage's blocks.
    pub width: usize,
    /// Blocks in each stage.
    pub blocks: [usize; 3],
}

fn in_space(taps: Taps) -> [Taps; 3] {
    [Taps::POINT, taps, taps]
}

fn unit<'g>(x: Value<'g>, key: String, width: usize, taps: [Taps; 3]) -> Value<'g> {
    x.conv_unbiased(format!("{key}.conv"), width, &taps).batch_norm(format!("{key}.bn"))
}

impl PoseC3d {
    /// The logits: (view, classes) from joints in heatmap cells, or (classes) from one view's heatmaps.
    pub(crate) fn logits<'g>(&self, graph: &'g Builder, classes: usize, form: Form) -> Value<'g> {
        if form == Form::Reference {
            return self.view(graph.input("heatmaps", &[JOINTS, WINDOW, SIDE, SIDE]).permute(&[1, 2, 3, 0]), classes);
        }
        let joints = graph.input("poses", &[WINDOW, JOINTS, 3]);
        let swapped = joints.gather(1, Layout::Coco17.mirror().into_iter().map(Some));
        let views = [joints.heatmaps(SIDE, false), swapped.heatmaps(SIDE, true)];
        graph.concat(0, &views.map(|maps| self.view(maps, classes).reshape(&[1, classes])))
    }

    /// (t, row, column, v) -> (classes)
    fn view<'g>(&self, maps: Value<'g>, classes: usize) -> Value<'g> {
        let stem = unit(maps, "backbone.conv1".into(), self.width, in_space(Taps::centred(7)));
        let mut x = stem.relu().max_pool(&in_space(Taps::centred(3)));
        for (stage, (frames, first_stride)) in [(1, [1, 2, 2]), (3, [1, 2, 2]), (3, [2, 2, 2])].into_iter().enumerate()
        {
            for block in 0..self.blocks[stage] {
                let (key, width) = (format!("backbone.layer{}.{block}", stage + 1), self.width << stage);
                let stride = if block == 0 { first_stride } else { [1; 3] };
                let strided = |taps: [Taps; 3]| [0, 1, 2].map(|axis| taps[axis].strided(stride[axis]));
                let points = [Taps::POINT; 3];
                let mut y = unit(x, format!("{key}.conv1"), width, [Taps::centred(frames), Taps::POINT, Taps::POINT]);
                y = unit(y.relu(), format!("{key}.conv2"), width, strided(in_space(Taps::centred(3))));
                y = unit(y.relu(), format!("{key}.conv3"), 4 * width, points);
                let skip =
                    if block == 0 { unit(x, format!("{key}.downsample"), 4 * width, strided(points)) } else { x };
                x = (y + skip).relu();
            }
        }
        x.channel_means().dropout(0.5).linear("cls_head.fc_cls", classes)
    }
}
