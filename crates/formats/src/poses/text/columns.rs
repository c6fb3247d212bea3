//! What pose tables call their columns, as [`key`](crate::table::key) spells them.

pub const FRAME: [&str; 9] =
    ["frame", "frameid", "frameidx", "frameindex", "framenumber", "framenum", "frameno", "image", "imageid"];
pub const TIME: [&str; 11] = [
    "time",
    "timestamp",
    "times",
    "timesec",
    "timems",
    "timestamps",
    "timestampms",
    "timestampus",
    "timestampusec",
    "seconds",
    "t",
];
pub const PERSON: [&str; 8] = ["trackid", "personid", "bodyid", "person", "track", "body", "bodyindex", "individual"];
pub const RECORDING: [&str; 6] = ["recording", "video", "videoname", "videoid", "clip", "sequence"];
pub const LABEL: [&str; 4] = ["label", "class", "activity", "action"];
pub const JOINT: [&str; 17] = [
    "landmarkid",
    "landmarkindex",
    "landmarkidx",
    "jointid",
    "jointindex",
    "keypointid",
    "keypointindex",
    "landmark",
    "joint",
    "keypoint",
    "landmarkname",
    "jointname",
    "keypointname",
    "jointtype",
    "bodypart",
    "name",
    "id",
];
/// The words for a joint's confidence.
pub const CONFIDENCE: [&str; 12] =
    ["confidence", "confidencelevel", "conf", "score", "visibility", "likelihood", "prob", "vis", "c", "v", "s", "p"];
