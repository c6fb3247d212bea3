//! Every network that Fallscope runs, as one value.

use std::fmt;

use fallscope_core::Layout;
use fallscope_graph::{Builder, Graph};
use serde::{Deserialize, Serialize};

use crate::networks::{
    Form, WINDOW,
    attention::HEADS,
    cnn1d::{Channels, Cnn1d},
    fusion::{Fusion, Method},
    gcn::{self, Mixing},
    motionagformer::MotionAgFormer,
    msg3d,
    posec3d::PoseC3d,
    rgb::{self, Rows, Transformer, Visual},
    skeleton::{Dims, Skeleton},
};
use crate::{
    activity_map::{self, ActivityMap},
    tcn::Tcn,
};

/// The name of a classifier's first output.
pub const LOGITS: &str = "logits";
/// The name of a sliding classifier's second output, shaped (classes).
pub const PROBABILITIES: &str = "probabilities";

/// A family of networks with its sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "lowercase")]
pub enum Architecture {
    /// Our temporal convolutional network, the default.
    Tcn(Tcn),
    /// CNN1D in any of its variants.
    Cnn1d(Cnn1d),
    /// ST-GCN++.
    StGcnPp(Skeleton),
    /// DG-STGCN.
    DgStGcn(Skeleton),
    /// MS-G3D.
    MsG3d(Skeleton),
    /// PoseC3D.
    PoseC3d(PoseC3d),
    /// The mean-pool or linear head on visual features.
    MeanPool(Visual),
    /// The transformer head on visual features.
    Transformer(Transformer),
    /// Poses and visual features together.
    Fusion(Fusion),
    /// MotionAGFormer, which lifts poses to 3D and labels nothing.
    MotionAgFormer(MotionAgFormer),
    /// SE-ResNetV2 on an activity map.
    #[serde(rename = "activity-map")]
    ActivityMap(ActivityMap),
}

/// What a network is told about the poses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoseInput {
    /// CNN1D's channels.
    Channels(Channels),
    /// A graph network's three values for each joint.
    Skeleton(Dims),
    /// Joints in the cells of a box around the window's movement.
    Heatmaps,
    /// The TCN's features, which look back along the recording.
    Steps,
    /// Their activity map.
    Map(Dims),
}

impl Architecture {
    /// The network. Its sizes must have passed [`Self::check`].
    pub fn graph(&self, classes: usize, form: Form) -> Graph {
        let graph = Builder::default();
        let logits = match self {
            Self::Tcn(network) => network.logits(&graph, classes, 1).reshape(&[classes]),
            Self::Cnn1d(network) => network.logits(&graph, classes, form),
            Self::StGcnPp(sizes) => gcn::logits(&graph, *sizes, Mixing::Fixed, classes, form),
            Self::DgStGcn(sizes) => gcn::logits(&graph, *sizes, Mixing::Dynamic, classes, form),
            Self::MsG3d(sizes) => msg3d::logits(&graph, *sizes, classes, form),
            Self::PoseC3d(network) => network.logits(&graph, classes, form),
            Self::MeanPool(visual) => rgb::mean_pool(&graph, *visual, classes),
            Self::Transformer(network) => network.logits(&graph, classes),
            Self::Fusion(network) => network.logits(&graph, classes, form),
            Self::ActivityMap(network) => network.logits(&graph, classes, form),
            Self::MotionAgFormer(network) => {
                graph.output("poses3d", network.poses(&graph));
                return graph.finish();
            }
        };
        let per_frame = matches!(self, Self::Cnn1d(Cnn1d { per_frame: true, .. }));
        if form == Form::Reference {
            graph.output(LOGITS, if per_frame { logits.permute(&[1, 0]) } else { logits });
            return graph.finish();
        }
        graph.output(LOGITS, logits);
        let centre = self.frames() / 2;
        let views = if per_frame { logits.slice(0, centre..centre + 1) } else { logits };
        let shares = views.softmax(views.last_axis());
        graph.output(PROBABILITIES, if shares.last_axis() == 0 { shares } else { shares.channel_means() });
        graph.finish()
    }

    /// Frames that it sees at once.
    pub fn frames(&self) -> usize {
        match self {
            Self::Cnn1d(network) | Self::Fusion(Fusion { encoder: network, .. }) => network.frames,
            Self::MotionAgFormer(network) => network.frames,
            Self::Tcn(network) => network.window(),
            Self::ActivityMap(_) => activity_map::SIDE,
            Self::StGcnPp(sizes) | Self::DgStGcn(sizes) | Self::MsG3d(sizes) => sizes.frames,
            _ => WINDOW,
        }
    }

    /// What it reads of the poses. That is its first input.
    pub fn pose_input(&self) -> Option<PoseInput> {
        match self {
            Self::Cnn1d(network) | Self::Fusion(Fusion { encoder: network, .. }) => {
                Some(PoseInput::Channels(network.channels))
            }
            Self::StGcnPp(sizes) | Self::DgStGcn(sizes) | Self::MsG3d(sizes) => Some(PoseInput::Skeleton(sizes.dims)),
            Self::PoseC3d(_) => Some(PoseInput::Heatmaps),
            Self::Tcn(_) => Some(PoseInput::Steps),
            Self::ActivityMap(network) => Some(PoseInput::Map(network.dims)),
            Self::MeanPool(_) | Self::Transformer(_) | Self::MotionAgFormer(_) => None,
        }
    }

    /// What it reads of a feature file. That is its last input.
    pub fn visual_input(&self) -> Option<Visual> {
        match self {
            Self::Fusion(Fusion { method: Method::Mmcl, .. }) => None,
            Self::MeanPool(visual)
            | Self::Transformer(Transformer { visual, .. })
            | Self::Fusion(Fusion { visual, .. }) => Some(*visual),
            _ => None,
        }
    }

    /// Whether it reads an activity map.
    pub fn is_map(&self) -> bool {
        matches!(self, Self::ActivityMap(_))
    }

    /// The joints that it reads.
    pub fn layout(&self) -> Layout {
        if self.pose_input() == Some(PoseInput::Map(Dims::Three)) {
            return Layout::Kinect25;
        }
        let lifted = self.pose_input() == Some(PoseInput::Skeleton(Dims::Three));
        if lifted || matches!(self, Self::MotionAgFormer(_)) { Layout::H36m17 } else { Layout::Coco17 }
    }

    /// Refuses sizes, as a file may state them, that no such network can have.
    pub fn check(&self) -> Result<(), String> {
        let within = |what: &str, size: usize, least: usize, most: usize, factor: usize| match size {
            _ if size < least || size > most => Err(format!("its {what} is {size}, outside {least} to {most}")),
            _ if !size.is_multiple_of(factor) => Err(format!("its {what} is {size}, not a multiple of {factor}")),
            _ => Ok(()),
        };
        let width = |size, least, factor| within("width", size, least, 8192, factor);
        let depth = |layers| within("depth", layers, 1, 64, 1);
        let cnn1d = |network: &Cnn1d| {
            depth(network.convs.len())?;
            within("window", network.frames, 2, 1024, 1)?;
            network.convs.iter().chain([&network.hidden]).try_for_each(|&size| width(size, 1, 1))
        };
        // Their length is halved twice.
        let skeleton =
            |sizes: &Skeleton, factor| width(sizes.width, 6, factor).and(within("window", sizes.frames, 4, 1024, 4));
        if let Some(visual) = self.visual_input() {
            width(visual.width, 1, 1)?;
            if let Rows::Spaced(count) = visual.rows {
                within("number of feature rows", count, 1, WINDOW, 1)?;
            }
        }
        match self {
            Self::Tcn(network) => {
                depth(network.dilations.len()).and(within("width", network.width, 1, 1024, 1))?;
                network.dilations.iter().try_for_each(|&dilation| within("dilation", dilation, 1, 256, 1))
            }
            Self::Cnn1d(network) => cnn1d(network),
            Self::StGcnPp(sizes) => skeleton(sizes, 1),
            Self::DgStGcn(sizes) => skeleton(sizes, gcn::GROUPS),
            Self::MsG3d(sizes) => skeleton(sizes, 6),
            Self::PoseC3d(network) => width(network.width, 1, 1).and(network.blocks.into_iter().try_for_each(depth)),
            Self::MeanPool(_) => Ok(()),
            Self::ActivityMap(network) => {
                within("width", network.width, 1, 256, 1)?;
                within("number of candidates", network.candidates, activity_map::SIDE, activity_map::MOST_CANDIDATES, 1)
            }
            Self::Transformer(network) => {
                width(network.visual.width, 1, HEADS).and(width(network.hidden, 1, 1)).and(depth(network.layers))
            }
            Self::Fusion(network) if network.encoder.per_frame => Err("its encoder labels single frames".into()),
            Self::Fusion(network) => cnn1d(&network.encoder).and(width(network.width, 1, 1)),
            Self::MotionAgFormer(network) => width(network.width, 1, HEADS).and(depth(network.layers)).and(within(
                "clip",
                network.frames,
                2,
                1024,
                1,
            )),
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tcn(_) => "TCN",
            Self::Cnn1d(_) => "CNN1D",
            Self::StGcnPp(_) => "ST-GCN++",
            Self::DgStGcn(_) => "DG-STGCN",
            Self::MsG3d(_) => "MS-G3D",
            Self::PoseC3d(_) => "PoseC3D",
            Self::MeanPool(_) => "RGB mean-pool head",
            Self::Transformer(_) => "RGB transformer head",
            Self::Fusion(network) => match network.method {
                Method::Concat => "Concat fusion",
                Method::OgmGe => "OGM-GE fusion",
                Method::ModDrop => "ModDrop fusion",
                Method::Qmf => "QMF fusion",
                Method::Mmcl => "MMCL fusion",
            },
            Self::MotionAgFormer(_) => "MotionAGFormer",
            Self::ActivityMap(network) if network.se => "SE-ResNetV2",
            Self::ActivityMap(_) => "ResNetV2",
        })
    }
}
