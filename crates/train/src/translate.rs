//! Gives frames their classes in a model's vocabulary.

use anyhow::{Context, Result};
use fallscope_core::{ClassId, LabelSet, Vocabulary};

/// The activity-map classes that are told apart by what came before: (before, SAFER's class, its name then).
const BY_CONTEXT: [[&str; 3]; 2] = [["bend", "getting_up", "ungrasp"], ["fall", "lie_down", "post-fall-lying"]];

/// The way from the data's classes to a model's.
pub struct Translation {
    /// By the data's class.
    plain: Vec<ClassId>,
    /// As [`BY_CONTEXT`].
    by_context: Vec<[ClassId; 3]>,
}

impl Translation {
    /// Classes that the model has keep their name. The others must be SAFER's, and the model's the activity maps'.
    pub fn new(from: &LabelSet, to: &LabelSet) -> Result<Self> {
        let translated = |name: &String| {
            let class = to.find(name).or_else(|| to.find(Vocabulary::Safer.translate(name, Vocabulary::ActivityMap)?));
            class.with_context(|| {
                format!("the data's class `{name}` is neither SAFER's nor the model's; `classes` lists those to read")
            })
        };
        let rule = |[before, own, then]: [&str; 3]| {
            to.find(own).is_none().then_some([from.find(before)?, from.find(own)?, to.find(then)?])
        };
        let plain = from.names().iter().map(translated).collect::<Result<_>>()?;
        Ok(Self { plain, by_context: BY_CONTEXT.into_iter().filter_map(rule).collect() })
    }

    /// The labels of consecutive frames.
    pub fn apply(&self, labels: impl Iterator<Item = Option<ClassId>>) -> Vec<Option<ClassId>> {
        let (mut before, mut current) = (None, None);
        let mut translate = |class: ClassId| {
            if current != Some(class) {
                before = current.replace(class);
            }
            let rule = self.by_context.iter().find(|rule| (Some(rule[0]), rule[1]) == (before, class));
            rule.map_or(self.plain[class.index()], |rule| rule[2])
        };
        labels.map(|label| label.map(&mut translate)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(names: &str) -> Result<String> {
        let (from, to) = (LabelSet::from_names(names.split(' '))?, Vocabulary::ActivityMap.label_set());
        let labels = Translation::new(&from, &to)?.apply(names.split(' ').map(|name| from.find(name)));
        Ok(labels.iter().flatten().map(|&class| to.name(class)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn rising_and_lying_depend_on_what_came_before() {
        assert_eq!(
            translated("bend getting_up getting_up fall lie_down getting_up lying_down lie_down walking").unwrap(),
            "grasp ungrasp ungrasp falling post-fall-lying no_class no_class lying walking"
        );
    }

    #[test]
    fn a_strange_class_is_named() {
        assert!(translated("walk juggle").unwrap_err().to_string().contains("`juggle`"));
    }
}
