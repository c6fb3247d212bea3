//! One person's joints, in each of the ways that tools write them in JSON.

use fallscope_core::Layout;

use super::json_tree::{Buffer, Node};
use crate::{Error, Result};

/// The keys under which a person has their joints. Image coordinates come before MediaPipe's hip-centred ones.
pub const JOINTS: [&str; 13] = [
    "keypoints",
    "pose_keypoints_2d",
    "pose_keypoints",
    "joint_positions",
    "joints",
    "landmarks",
    "pose_landmarks",
    "poseLandmarks",
    "landmark",
    "world_landmarks",
    "worldLandmarks",
    "pose_world_landmarks",
    "poseWorldLandmarks",
];
const CONFIDENCE: [&str; 6] = ["visibility", "visible", "score", "confidence", "conf", "v"];

/// One person.
#[derive(Default)]
pub struct Pose {
    /// Shaped (joint, channel).
    pub values: Vec<f32>,
    pub channels: usize,
    /// Whether the channel after x and y is called z, or is called confidence; `None` if it has no name.
    pub third_is_z: Option<bool>,
    /// The joints' names, where the file gives them. They are kept from person to person.
    pub names: Vec<String>,
}

/// Whether a node is one joint given as `{"x": …, "y": …}`.
pub fn is_point(node: &Node) -> bool {
    matches!(node.get(&["x"]), Some(Node::Number(_) | Node::Null | Node::Text(_))) && node.get(&["y"]).is_some()
}

pub fn not_a_number() -> Error {
    Error::new("one of a joint's numbers is something else").remedy("write null for a missing one")
}

impl Pose {
    /// Reads `joints`, with the confidences that `person` keeps beside them. Anything unknown gives no values.
    pub fn read(&mut self, joints: &Node, person: &Node, buffer: &Buffer) -> Result<()> {
        self.values.clear();
        match joints {
            Node::Numbers(range) => {
                let values = buffer.slice(range);
                let is_pairs = Layout::ALL.iter().any(|layout| 2 * layout.joints().len() == values.len());
                self.channels = if is_pairs || !values.len().is_multiple_of(3) { 2 } else { 3 };
                self.values.extend_from_slice(values);
            }
            Node::Grid(range, width) => {
                self.channels = *width as usize;
                self.values.extend_from_slice(buffer.slice(range));
            }
            Node::Object(_) if matches!(joints.get(&["x"]), Some(Node::Numbers(_))) => {
                return self.columns(joints, buffer);
            }
            Node::List(points) => return self.points(points.iter().map(|point| (None, point)), buffer),
            Node::Object(points) => {
                return self.points(points.iter().map(|(name, point)| (Some(&**name), point)), buffer);
            }
            _ => return Ok(()),
        }
        let scores = buffer.numbers(person.get(&["keypoint_scores", "keypoint_score", "scores"]));
        if !scores.is_empty() && scores.len() * self.channels == self.values.len() {
            let joints = self.values.chunks_exact(self.channels).zip(scores);
            let mut joined = Vec::with_capacity(self.values.len() + scores.len());
            joints.for_each(|(joint, &score)| joined.extend(joint.iter().copied().chain([score])));
            (self.values, self.third_is_z) = (joined, Some(self.channels == 3));
            self.channels += 1;
        }
        Ok(())
    }

    /// Ultralytics: a list each of x, y and `visible`.
    fn columns(&mut self, joints: &Node, buffer: &Buffer) -> Result<()> {
        let columns = [&["x"][..], &["y"], &CONFIDENCE].map(|keys| buffer.numbers(joints.get(keys)));
        let columns = &columns[..if columns[2].is_empty() { 2 } else { 3 }];
        if columns.iter().any(|column| column.len() != columns[0].len()) {
            return Err(Error::new("the lists of x, y and confidence differ in length"));
        }
        (self.channels, self.third_is_z) = (columns.len(), Some(false));
        self.values.extend((0..columns[0].len()).flat_map(|joint| columns.iter().map(move |column| column[joint])));
        Ok(())
    }

    /// MediaPipe: an object or a short list for each joint, placed by its name, its `id`, or else its position.
    fn points<'a>(
        &mut self,
        points: impl Iterator<Item = (Option<&'a str>, &'a Node<'a>)> + Clone,
        buffer: &Buffer,
    ) -> Result<()> {
        let is_joint = |point: &Node| is_point(point) || (2..=4).contains(&buffer.numbers(Some(point)).len());
        let Some((_, first)) = points.clone().find(|(_, point)| is_joint(point)) else { return Ok(()) };
        let named_channels = [&["x"][..], &["y"], &["z"], &CONFIDENCE].into_iter();
        let keys: Vec<_> =
            named_channels.filter_map(|keys| keys.iter().find(|key| first.get(&[key]).is_some())).collect();
        self.channels = keys.len().max(buffer.numbers(Some(first)).len());
        self.third_is_z = keys.get(2).map(|&&key| key == "z");
        for (position, (key, point)) in points.enumerate().filter(|(_, (_, point))| is_joint(point)) {
            let label = if key.is_some() || point.entries().len() == keys.len() {
                None
            } else {
                point.get(&["id", "index", "name", "part"])
            };
            let name = key.or_else(|| label?.text());
            let number = label.and_then(Node::number).map(|id| id as usize).or_else(|| name?.parse().ok());
            let joint = number.or_else(|| Some(self.place_of(name?, position))).unwrap_or(position);
            if joint >= crate::poses::clip::JOINTS {
                return Err(Error::new(format!("a joint is numbered {joint}")));
            }
            self.values.resize(self.values.len().max((joint + 1) * self.channels), f32::NAN);
            let (values, listed) =
                (&mut self.values[joint * self.channels..][..self.channels], buffer.numbers(Some(point)));
            for (channel, value) in values.iter_mut().enumerate() {
                *value = match keys.get(channel).and_then(|key| point.get(&[key])) {
                    None | Some(Node::Null) => listed.get(channel).copied().unwrap_or(f32::NAN),
                    Some(given) => given.number().ok_or_else(not_a_number)? as f32,
                };
            }
        }
        Ok(())
    }

    fn place_of(&mut self, name: &str, likely: usize) -> usize {
        if self.names.get(likely).is_some_and(|own| own == name) {
            return likely;
        }
        self.names.iter().position(|own| own == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }
}
