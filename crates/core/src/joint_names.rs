//! The names that estimators, sensors and animation rigs give to joints.

use crate::{
    Joint::{self, *},
    Layout, Side,
};

/// What tools put before a joint's name.
const PREFIXES: [&str; 7] = ["k4abtjoint", "jointtype", "poselandmark", "landmark", "bip001", "bip01", "pose"];

/// A name's letters and digits in lower case, without a namespace or a tool's prefix.
fn key(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name);
    let key: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    PREFIXES.iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(&key).to_owned()
}

/// Each way to split a key into a side and a part.
fn sided(key: &str) -> impl Iterator<Item = (Side, &str)> {
    let sides = [("left", Side::Left), ("right", Side::Right), ("l", Side::Left), ("r", Side::Right)];
    sides.into_iter().flat_map(|(word, side)| {
        [key.strip_prefix(word), key.strip_suffix(word)].into_iter().flatten().map(move |part| (side, part))
    })
}

fn central(key: &str) -> Option<Joint> {
    Some(match key {
        "nose" | "neckbase" | "necknose" => Nose,
        "head" => Head,
        "neck" | "shouldercenter" | "upperneck" => Neck,
        "thorax" | "spineshoulder" => Thorax,
        "spine" | "spinemid" | "spinenavel" | "abdomen" | "torso" => Spine,
        "pelvis" | "hips" | "hip" | "midhip" | "root" | "spinebase" | "hipcenter" => Pelvis,
        _ => return None,
    })
}

impl Joint {
    /// The joint that each name means; [`Other`] for one that is unknown or repeated.
    ///
    /// Names are read together, because a rig names each bone for the joint at its start: beside `LeftArm`,
    /// `LeftShoulder` is the collarbone, and without a wrist, `LeftHand` is the wrist.
    pub fn from_names<S: AsRef<str>>(names: &[S]) -> Vec<Self> {
        const UPPER_ARM: [&str; 5] = ["arm", "upperarm", "uparm", "shldr", "humerus"];
        let keys: Vec<String> = names.iter().map(|name| key(name.as_ref())).collect();
        let has = |parts: &[&str]| keys.iter().flat_map(|key| sided(key)).any(|(_, part)| parts.contains(&part));
        let (is_rig, has_wrist, has_ankle) = (has(&UPPER_ARM), has(&["wrist"]), has(&["ankle"]));
        let paired = |(side, part): (Side, &str)| {
            Some(match part {
                "eye" => Eye(side),
                "ear" => Ear(side),
                "shoulder" if !is_rig => Shoulder(side),
                _ if UPPER_ARM.contains(&part) => Shoulder(side),
                "elbow" | "forearm" | "lowerarm" | "lowarm" | "radius" => Elbow(side),
                "hand" | "index" if has_wrist => Hand(side),
                "wrist" | "hand" => Wrist(side),
                "hip" | "upleg" | "upperleg" | "thigh" | "femur" => Hip(side),
                "knee" | "leg" | "lowleg" | "lowerleg" | "shin" | "calf" | "tibia" => Knee(side),
                "foot" if has_ankle => Toe(side),
                "ankle" | "foot" => Ankle(side),
                "heel" => Heel(side),
                "toe" | "toes" | "toe0" | "toebase" | "bigtoe" | "footindex" | "ball" => Toe(side),
                _ => return None,
            })
        };
        let mut known = Vec::new();
        let joint = |key: &String| {
            let joint = central(key).or_else(|| sided(key).find_map(paired)).filter(|joint| !known.contains(joint));
            known.extend(joint);
            joint.unwrap_or(Other)
        };
        keys.iter().map(joint).collect()
    }

    /// A name such as `left_wrist`, which [`Joint::from_names`] reads back. `None` for [`Other`].
    pub fn name(self) -> Option<String> {
        let debug = format!("{self:?}").to_lowercase();
        match debug.trim_end_matches(')').split_once('(') {
            Some((part, side)) => Some(format!("{side}_{part}")),
            None => (self != Other).then_some(debug),
        }
    }

    fn is_on_limb(self) -> bool {
        matches!(self, Shoulder(_) | Elbow(_) | Wrist(_) | Hip(_) | Knee(_) | Ankle(_))
    }
}

impl Layout {
    /// The layout that has these joints in this order. The trunk's are not compared, as tools name them loosely.
    pub fn of_joints(joints: &[Joint]) -> Option<Self> {
        let agree = |(own, given): (&Joint, &Joint)| own == given || !(own.is_on_limb() || given.is_on_limb());
        let mut same_count = Self::ALL.into_iter().filter(|layout| layout.joints().len() == joints.len());
        same_count.find(|layout| layout.joints().iter().zip(joints).all(agree))
    }

    /// The layout to carry joints in no known order to. `None` unless they have both shoulders and both hips.
    pub fn nearest(joints: &[Joint]) -> Option<Self> {
        let trunk = [Side::Left, Side::Right].into_iter().flat_map(|side| [Shoulder(side), Hip(side)]);
        let layout = if joints.contains(&Spine) { Self::Kinect25 } else { Self::Coco17 };
        { trunk }.all(|joint| joints.contains(&joint)).then_some(layout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Side::{Left as L, Right as R};

    fn joints(names: &str) -> Vec<Joint> {
        Joint::from_names(&names.split_whitespace().collect::<Vec<_>>())
    }

    /// Each list is in the order of its tool's own source.
    #[test]
    fn each_tools_own_names_give_its_layout_joint_for_joint() {
        let coco = "nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow
            left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle";
        let openpose = "Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist";
        let kinect = "ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight WristRight HandRight HipLeft
            KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight";
        for (layout, names) in [
            (Layout::Coco17, coco.to_owned()),
            (Layout::Coco18, format!("{openpose} RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar")),
            (
                Layout::Body25,
                format!(
                    "{openpose} MidHip RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar
                    LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"
                ),
            ),
            (Layout::Halpe26, format!("{coco} Head Neck Hip LBigToe RBigToe LSmallToe RSmallToe LHeel RHeel")),
            (
                Layout::Mediapipe33,
                "NOSE LEFT_EYE_INNER LEFT_EYE LEFT_EYE_OUTER RIGHT_EYE_INNER RIGHT_EYE RIGHT_EYE_OUTER LEFT_EAR
                RIGHT_EAR MOUTH_LEFT MOUTH_RIGHT LEFT_SHOULDER RIGHT_SHOULDER LEFT_ELBOW RIGHT_ELBOW LEFT_WRIST
                RIGHT_WRIST LEFT_PINKY RIGHT_PINKY LEFT_INDEX RIGHT_INDEX LEFT_THUMB RIGHT_THUMB LEFT_HIP RIGHT_HIP
                LEFT_KNEE RIGHT_KNEE LEFT_ANKLE RIGHT_ANKLE LEFT_HEEL RIGHT_HEEL LEFT_FOOT_INDEX RIGHT_FOOT_INDEX"
                    .to_owned(),
            ),
            (
                Layout::H36m17,
                "root right_hip right_knee right_foot left_hip left_knee left_foot spine thorax neck_base head
                left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist"
                    .to_owned(),
            ),
            (Layout::Kinect20, format!("HipCenter Spine ShoulderCenter Head {kinect}")),
            (
                Layout::Kinect25,
                format!(
                    "SpineBase SpineMid Neck Head {kinect} SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight"
                ),
            ),
            (
                Layout::Azure32,
                "PELVIS SPINE_NAVEL SPINE_CHEST NECK CLAVICLE_LEFT SHOULDER_LEFT ELBOW_LEFT WRIST_LEFT HAND_LEFT
                HANDTIP_LEFT THUMB_LEFT CLAVICLE_RIGHT SHOULDER_RIGHT ELBOW_RIGHT WRIST_RIGHT HAND_RIGHT HANDTIP_RIGHT
                THUMB_RIGHT HIP_LEFT KNEE_LEFT ANKLE_LEFT FOOT_LEFT HIP_RIGHT KNEE_RIGHT ANKLE_RIGHT FOOT_RIGHT HEAD
                NOSE EYE_LEFT EAR_LEFT EYE_RIGHT EAR_RIGHT"
                    .to_owned(),
            ),
        ] {
            let named = joints(&names);
            assert_eq!(Layout::of_joints(&named), Some(layout));
            // OpenPose's "neck" is the middle of the shoulders, and Halpe's "head" is the top of the head.
            let same = |(&own, named)| own == named || matches!((own, named), (Thorax, Neck) | (Other, Head));
            assert!(layout.joints().iter().zip(named).all(same), "{layout}");
        }
    }

    #[test]
    fn a_rig_names_bones_for_the_joint_at_their_start() {
        assert_eq!(
            joints("rig:LeftShoulder rig:LeftArm rig:LeftForeArm rig:LeftHand thigh.R rShin RightFoot"),
            [Other, Shoulder(L), Elbow(L), Wrist(L), Hip(R), Knee(R), Ankle(R)]
        );
    }

    #[test]
    fn our_own_names_read_back() {
        for layout in Layout::ALL {
            let names: Vec<_> = layout.joints().iter().map(|joint| joint.name().unwrap_or_default()).collect();
            assert_eq!(Joint::from_names(&names), layout.joints());
        }
    }

    #[test]
    fn a_mouse_has_no_layout() {
        assert_eq!(Layout::nearest(&joints("Snout FrontPawR FrontPawL HindPawR HindPawL Tail")), None);
    }
}
