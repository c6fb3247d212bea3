//! The JSON of OpenPose, AlphaPose, MMPose, Ultralytics, MediaPipe and Azure Kinect. All are frames of people, and
//! differ in their keys and in how much of that nesting they leave out.

use fallscope_core::{FrameRate, ImageSize, Layout};

use super::{
    Reading, Text,
    json_person::{JOINTS, Pose, is_point, not_a_number},
    json_tree::{self, Buffer, Node},
    timing,
};
use crate::{
    Error, Result,
    poses::{Clip, Detections, PoseFile, Stated, Third, Units, Up, frames::frame_numbers},
};

/// One of these occurs in any file that is worth parsing for poses.
const CLUES: [&str; 6] = ["keypoints\"", "\"people\"", "andmark", "\"bodies\"", "\"x\"", "\"instances\""];
const FRAMES: [&str; 4] = ["frames", "instance_info", "data", "results"];
const PEOPLE: [&str; 7] = ["people", "instances", "bodies", "detections", "persons", "poses", "results"];
const FRAME_NUMBER: [&str; 8] =
    ["frame_id", "image_id", "frame", "frame_index", "frame_idx", "frame_number", "frameIndex", "image"];
const TIME: [&str; 6] = ["timestamp_usec", "timestamp_ms", "timestampMs", "timestamp", "time_ms", "time"];

pub fn read(text: Text) -> Reading {
    let opening: Vec<u8> = text.bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(3).collect();
    let has_clue = || CLUES.iter().any(|clue| memchr::memmem::find(text.bytes, clue.as_bytes()).is_some());
    let is_json = matches!(opening.first(), Some(b'[' | b'{'));
    if !(matches!(&opening[..], b"[[[" | b"[]") || (is_json && has_clue())) {
        return Ok(None);
    }
    let bytes = json_tree::standardised(text.bytes);
    let (root, buffer) = json_tree::parse(&bytes)?;
    let mut reader = Reader { buffer: &buffer, detections: Detections::default(), pose: Pose::default(), format: None };
    let frames = frames(&root);
    let (numbers, fps) = frames.as_deref().map_or((vec![0], None), |frames| numbers(frames, &root));
    let only = [(None, &root)];
    for (index, (&(_, frame), number)) in frames.as_deref().unwrap_or(&only).iter().zip(numbers).enumerate() {
        let place = |error: Error| if frames.is_some() { error.at(format!("entry {}", index + 1)) } else { error };
        let body = root.get(&["instance_info"]).filter(|_| frames.is_none()).unwrap_or(frame);
        reader.frame(body, number, 0).map_err(place)?;
    }
    let format = match reader.format {
        Some(format) => format,
        // What Ultralytics writes for a frame with nobody in it.
        None if opening == b"[]" => "ultralytics",
        None => return Ok(None),
    };
    let mut stated = stated(&root, format, &reader.pose);
    stated.fps = stated.fps.or(fps);
    let mut file = PoseFile::new(format, vec![Clip::new(text.stem, stated, reader.detections)]);
    file.is_one_frame = frames.is_none();
    Ok(Some(file))
}

/// The frames, each with its key if they are an object's entries. `None` if the file is one frame.
fn frames<'a>(root: &'a Node<'a>) -> Option<Vec<(Option<&'a str>, &'a Node<'a>)>> {
    let is_frame = |node: &Node| node.get(&PEOPLE[..3]).is_some() || node.get(&JOINTS).is_some();
    // A detector's results for one image: people with boxes, and nothing about frames.
    let is_boxed =
        |node: &Node| node.get(&["box", "bbox"]).is_some() && node.get(&FRAME_NUMBER).or(node.get(&TIME)).is_none();
    match root.get(&FRAMES).filter(|list| list.number().is_none()).unwrap_or(root) {
        Node::List(items) if items.first().is_none_or(|first| is_boxed(first) || is_point(first)) => None,
        Node::List(items) => Some(items.iter().map(|item| (None, item)).collect()),
        Node::Object(entries)
            if !is_frame(root) && entries.iter().all(|(key, _)| key.contains(|c: char| c.is_ascii_digit())) =>
        {
            Some(entries.iter().map(|(key, item)| (Some(&**key), item)).collect())
        }
        _ => None,
    }
}

/// Each frame's number, and the rate that their times give.
fn numbers(frames: &[(Option<&str>, &Node)], root: &Node) -> (Vec<u64>, Option<FrameRate>) {
    let labels = frames.iter().map(|(_, frame)| frame.get(&FRAME_NUMBER));
    let given: Option<Vec<u64>> = labels.clone().map(|label| Some(label?.number()? as u64)).collect();
    let names =
        || frames.iter().zip(labels).map(|((key, _), label)| key.or_else(|| label?.text())).collect::<Option<Vec<_>>>();
    let times: Option<Vec<f64>> = frames.iter().map(|(_, frame)| frame.get(&TIME)?.number()).collect();
    let mut numbers = given
        .or_else(|| names().map(|names| frame_numbers(&names)))
        .or_else(|| times.as_deref().map(timing::frames))
        .unwrap_or_else(|| (0..frames.len() as u64).collect());
    // MMPose's demo scripts count from 1, and its inferencer, which writes a bare list, from 0.
    if root.get(&["instance_info"]).is_some() && !numbers.contains(&0) {
        numbers.iter_mut().for_each(|number| *number -= 1);
    }
    let timed = |index: usize| Some((*numbers.get(index)?, *times.as_ref()?.get(index)?));
    let fps = timed(0).zip(timed(frames.len().saturating_sub(1))).and_then(|(first, last)| timing::rate(first, last));
    (numbers, fps)
}

struct Reader<'a> {
    buffer: &'a Buffer,
    detections: Detections,
    pose: Pose,
    format: Option<&'static str>,
}

impl Reader<'_> {
    /// Reads a frame, a list of people, a person, or a person's joints. `depth` counts the lists that it is in.
    fn frame(&mut self, node: &Node, number: u64, depth: usize) -> Result<()> {
        self.detections.reach(number)?;
        if let Some(people) = node.get(&PEOPLE).and_then(Node::items).filter(|_| depth == 0) {
            let own = [("people", "openpose"), ("instances", "mmpose"), ("num_bodies", "azure-kinect")];
            self.format = self.format.or(own.iter().find(|(key, _)| node.get(&[key]).is_some()).map(|known| known.1));
            return people.iter().try_for_each(|person| self.frame(person, number, 1));
        }
        // OpenPose writes its 2D list, empty or not, beside the 3D one.
        let depth_joints = node.get(&["pose_keypoints_3d"]).filter(|list| matches!(list, Node::Numbers(_)));
        let joints = depth_joints.or(node.get(&JOINTS)).unwrap_or(node);
        let joints = joints.get(&["landmark"]).unwrap_or(joints);
        let is_named = !std::ptr::eq(joints, node);
        let has_numbers =
            |list: &Node| list.items().is_some_and(|items| items.iter().any(|item| matches!(item, Node::Number(_))));
        if is_named && (has_numbers(joints) || joints.items().is_some_and(|rows| rows.iter().any(has_numbers))) {
            return Err(not_a_number());
        }
        if let Some(people) = joints
            .items()
            .filter(|items| depth < 2 && !items.iter().any(|item| is_point(item) || matches!(item, Node::Numbers(_))))
        {
            return people.iter().try_for_each(|person| self.frame(person, number, depth + 1));
        }
        self.pose.read(joints, node, self.buffer)?;
        if depth_joints.is_some() {
            (self.pose.channels, self.pose.third_is_z) = (4, Some(true));
        }
        // A few bare numbers or points, such as a box's corners, are no skeleton.
        if self.pose.values.is_empty() || (!is_named && self.pose.values.len() < 10 * self.pose.channels) {
            return Ok(());
        }
        self.format.get_or_insert_with(|| format_of(node, joints));
        let id = node.get(&["track_id", "body_id", "person_id"]).and_then(Node::number).filter(|&id| id >= 0.0);
        let may_skip_joints = !matches!(joints, Node::Numbers(_) | Node::Grid(..));
        if may_skip_joints {
            self.detections.widen(&mut self.pose.values, self.pose.channels)?;
        }
        self.detections.push(number, id.map(|id| id as u64), self.pose.channels, &self.pose.values)
    }
}

/// The tool that wrote a person in this way.
fn format_of(person: &Node, joints: &Node) -> &'static str {
    let has = |key| person.get(&[key]).is_some();
    match joints {
        Node::Numbers(_) if has("image_id") || has("joints") => "alphapose",
        Node::Grid(..) if has("keypoint_scores") => "mmpose",
        Node::Object(_) if matches!(joints.get(&["x"]), Some(Node::Numbers(_))) => "ultralytics",
        Node::List(_) | Node::Object(_) if !has("keypoints") => "mediapipe",
        _ => "json",
    }
}

fn stated(root: &Node, format: &str, pose: &Pose) -> Stated {
    let field = |keys: &[&str]| {
        root.get(keys).or_else(|| root.get(&["meta_info", "metadata", "meta", "video_info"])?.get(keys))
    };
    let number = |keys: &[&str]| field(keys)?.number().filter(|&number| number > 0.0);
    let sides =
        number(&["width", "image_width", "video_width"]).zip(number(&["height", "image_height", "video_height"]));
    let mut stated = Stated {
        fps: number(&["fps", "frame_rate", "frameRate"]).and_then(FrameRate::new),
        size: sides.map(|(width, height)| ImageSize { width: width.ceil() as u32, height: height.ceil() as u32 }),
        third: (pose.third_is_z == Some(false)).then_some(Third::Confidence),
        third_is_z: pose.third_is_z == Some(true),
        ..Stated::default()
    };
    match format {
        "openpose" => stated.usual = &[Layout::Body25, Layout::Coco18],
        "alphapose" | "ultralytics" => {
            stated.usual = &[Layout::Coco17, Layout::Coco18, Layout::Halpe26, Layout::Coco133]
        }
        "mediapipe" => stated.usual = &[Layout::Mediapipe33],
        "azure-kinect" => {
            (stated.usual, stated.third) = (&[Layout::Azure32], Some(Third::Depth));
            (stated.units, stated.up) = (Some(Units::Millimetres), Some(Up::MinusY));
        }
        _ => {}
    }
    if matches!(format, "openpose" | "alphapose") && pose.channels == 3 {
        stated.third = Some(Third::Confidence);
    }
    let listed = field(&["keypoint_id2name", "joint_names", "keypoint_names"]).map(|names| {
        let values = names.entries().iter().map(|entry| &entry.1).chain(names.items().unwrap_or_default());
        values.filter_map(Node::text).map(str::to_owned).collect::<Vec<_>>()
    });
    let names = listed.as_ref().unwrap_or(&pose.names);
    if !names.is_empty() && names.len() * pose.channels >= pose.values.len() {
        stated.name_joints(names);
    }
    stated
}
