//! Works out a checkpoint's network and sizes from its keys and shapes.

use fallscope_graph::Weights;

use crate::{
    Architecture, Error,
    networks::{
        WINDOW,
        cnn1d::{Channels, Cnn1d},
        fusion::{Fusion, Method},
        motionagformer::MotionAgFormer,
        posec3d::PoseC3d,
        rgb::{Rows, Transformer, Visual},
        skeleton::{Dims, Skeleton},
    },
};

/// What the weights cannot tell. Each is asked for only if the network has such a thing.
pub(crate) trait Unseen {
    fn dims(&mut self) -> Dims;
    fn rows(&mut self) -> Rows;
    /// Which of the two inputs with two channels for each joint.
    fn positions(&mut self) -> Channels;
    /// Which of the two fusions that concatenate.
    fn concatenation(&mut self) -> Method;
}

struct Shapes<'w> {
    weights: &'w Weights,
    network: &'static str,
}

impl Shapes<'_> {
    fn has(&self, key: &str) -> bool {
        self.weights.contains_key(key)
    }

    fn length(&self, key: &str, axis: usize) -> Result<usize, Error> {
        let problem = match self.weights.get(key) {
            Some(tensor) if tensor.shape.get(axis).is_some_and(|&length| length > 0) => return Ok(tensor.shape[axis]),
            Some(tensor) => format!("`{key}` has shape {:?}", tensor.shape),
            None => format!("`{key}` is missing"),
        };
        Err(Error::Misfit { network: self.network.into(), problem })
    }

    /// How many of the keys numbered from 0 are there.
    fn count(&self, key: impl Fn(usize) -> String) -> usize {
        (0..).take_while(|&number| self.has(&key(number))).count()
    }

    /// The lengths along axis 0 of the keys numbered from 1.
    fn widths(&self, key: impl Fn(usize) -> String) -> Result<Vec<usize>, Error> {
        (1..).map(key).take_while(|key| self.has(key)).map(|key| self.length(&key, 0)).collect()
    }
}

/// The network, and its number of classes.
type Found = Result<(Architecture, usize), Error>;
type Reader = fn(&Shapes<'_>, &mut dyn Unseen) -> Found;

/// A key that marks a family, the family's name, and how to read its sizes. The first match holds.
const FAMILIES: [(&str, &str, Reader); 10] = [
    ("backbone.gcn.0.gcn.alpha", "DG-STGCN", |shapes, unseen| skeleton(shapes, unseen, Architecture::DgStGcn)),
    ("backbone.gcn.0.gcn.conv.weight", "ST-GCN++", |shapes, unseen| skeleton(shapes, unseen, Architecture::StGcnPp)),
    ("backbone.sgcn1.0.PA", "MS-G3D", |shapes, unseen| skeleton(shapes, unseen, Architecture::MsG3d)),
    ("backbone.conv1.conv.weight", "PoseC3D", posec3d),
    ("joints_embed.weight", "MotionAGFormer", motionagformer),
    ("kp_encoder.conv1.weight", "a fusion network", fusion),
    ("kp_proj.weight", "a fusion network", fusion),
    ("cls_token", "the RGB transformer head", transformer),
    ("head.weight", "the RGB mean-pool head", mean_pool),
    ("conv1.weight", "CNN1D", cnn1d),
];

pub(crate) fn architecture(weights: &Weights, unseen: &mut dyn Unseen) -> Found {
    let family = FAMILIES.iter().find(|(key, ..)| weights.contains_key(*key));
    let (_, network, read) =
        family.ok_or_else(|| Error::Unknown(weights.keys().next().cloned().unwrap_or_default()))?;
    read(&Shapes { weights, network }, unseen)
}

/// Whether a key is in the benchmark's checkpoints although no prediction depends on it.
pub(crate) fn is_unused(key: &str) -> bool {
    key.ends_with("num_batches_tracked")
        || key == "backbone.A"
        || key.starts_with("pose_head.")
        || key.starts_with("vis_projector.")
}

fn skeleton(shapes: &Shapes<'_>, unseen: &mut dyn Unseen, family: fn(Skeleton) -> Architecture) -> Found {
    let width = shapes.length("cls_head.fc_cls.weight", 1)? / 4;
    Ok((
        family(Skeleton { width, dims: unseen.dims(), second_person: true, frames: WINDOW }),
        shapes.length("cls_head.fc_cls.weight", 0)?,
    ))
}

fn posec3d(shapes: &Shapes<'_>, _: &mut dyn Unseen) -> Found {
    let blocks =
        [1, 2, 3].map(|stage| shapes.count(|block| format!("backbone.layer{stage}.{block}.conv1.conv.weight")));
    let network = PoseC3d { width: shapes.length("backbone.conv1.conv.weight", 0)?, blocks };
    Ok((Architecture::PoseC3d(network), shapes.length("cls_head.fc_cls.weight", 0)?))
}

fn motionagformer(shapes: &Shapes<'_>, _: &mut dyn Unseen) -> Found {
    let network = MotionAgFormer {
        layers: shapes.count(|layer| format!("layers.{layer}.fusion.weight")),
        width: shapes.length("joints_embed.weight", 0)?,
        frames: shapes.length("layers.0.graph_temporal.mixer.batch_norm.weight", 0)?,
    };
    Ok((Architecture::MotionAgFormer(network), 0))
}

fn channels(shapes: &Shapes<'_>, unseen: &mut dyn Unseen, prefix: &str) -> Result<Channels, Error> {
    let count = shapes.length(&format!("{prefix}conv1.weight"), 1)?;
    Ok(if count == Channels::Neck.count() { unseen.positions() } else { Channels::NeckMotion })
}

fn encoder(shapes: &Shapes<'_>, unseen: &mut dyn Unseen, prefix: &str) -> Result<Cnn1d, Error> {
    let channels = channels(shapes, unseen, prefix)?;
    let convs = shapes.widths(|number| format!("{prefix}conv{number}.weight"))?;
    let dense = format!("{prefix}fc1.weight");
    let frames = shapes.length(&dense, 1)? / convs[convs.len() - 1];
    Ok(Cnn1d { channels, frames, convs, hidden: shapes.length(&dense, 0)?, per_frame: false })
}

fn cnn1d(shapes: &Shapes<'_>, unseen: &mut dyn Unseen) -> Found {
    if !shapes.has("conv4.weight") {
        return Ok((Architecture::Cnn1d(encoder(shapes, unseen, "")?), shapes.length("fc2.weight", 0)?));
    }
    let [first, second, hidden, classes] = [1, 2, 3, 4].map(|number| shapes.length(&format!("conv{number}.weight"), 0));
    let (channels, convs) = (channels(shapes, unseen, "")?, vec![first?, second?]);
    Ok((
        Architecture::Cnn1d(Cnn1d { channels, convs, hidden: hidden?, per_frame: true, ..Cnn1d::standard() }),
        classes?,
    ))
}

fn fusion(shapes: &Shapes<'_>, unseen: &mut dyn Unseen) -> Found {
    let (method, features, projection, classifier) = if shapes.has("vis_classifier.weight") {
        (Method::Qmf, "feat_proj.weight", "kp_proj.weight", "kp_classifier.weight")
    } else if shapes.has("vis_projector.0.weight") {
        (Method::Mmcl, "vis_projector.0.weight", "vis_projector.0.weight", "classifier.weight")
    } else {
        let method = if shapes.has("pose_head.weight") { Method::ModDrop } else { unseen.concatenation() };
        (method, "feat_proj.weight", "kp_proj.weight", "classifier.weight")
    };
    let network = Fusion {
        method,
        encoder: encoder(shapes, unseen, "kp_encoder.")?,
        visual: Visual { width: shapes.length(features, 1)?, rows: unseen.rows() },
        width: shapes.length(projection, 0)?,
    };
    Ok((Architecture::Fusion(network), shapes.length(classifier, 0)?))
}

fn transformer(shapes: &Shapes<'_>, unseen: &mut dyn Unseen) -> Found {
    let count = shapes.length("pos_embed", 1)? - 1;
    let rows = if count == 1 { unseen.rows() } else { Rows::Spaced(count) };
    let network = Transformer {
        visual: Visual { width: shapes.length("cls_token", 2)?, rows },
        layers: shapes.count(|layer| format!("transformer.layers.{layer}.linear1.weight")),
        hidden: shapes.length("transformer.layers.0.linear1.weight", 0)?,
    };
    Ok((Architecture::Transformer(network), shapes.length("head.weight", 0)?))
}

fn mean_pool(shapes: &Shapes<'_>, unseen: &mut dyn Unseen) -> Found {
    let visual = Visual { width: shapes.length("head.weight", 1)?, rows: unseen.rows() };
    Ok((Architecture::MeanPool(visual), shapes.length("head.weight", 0)?))
}
