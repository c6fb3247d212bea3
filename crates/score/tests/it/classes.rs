//! How class names meet.

use std::assert_matches;

use fallscope_core::Vocabulary;
use fallscope_score::{ClassMap, Context, Problem, Settings, Source, Submission, evaluate};

use crate::support::*;

fn accuracy(truth: &str, predicted: &str, settings: &Settings) -> Option<f64> {
    scored(&words(truth), &words(predicted), settings).scores.accuracy
}

#[test]
fn names_match_across_case_and_separators() {
    assert_eq!(accuracy("Pour-Milk stir", "pour_milk STIR", &Settings::default()), Some(1.0));
}

#[test]
fn a_class_that_the_model_lacks_scores_zero_and_is_named() {
    let scored = scored(&letters("aabb"), &letters("aaac"), &Settings::default());
    let [a, b, c] = [0, 1, 2].map(|class| &scored.classes[class]);
    assert_eq!((a.frames.f1, b.frames.f1, b.frames.precision, c.frames.recall), (Some(0.8), Some(0.0), None, None));
    assert_eq!((scored.scores.macro_f1, scored.scores.macro_precision), (Some(0.4), Some(2.0 / 3.0)));
    assert_noted(&scored, "score 0: `b`");
    assert_noted(&scored, "always wrong: `c`");
}

#[test]
fn against_fall_and_other_every_class_but_a_fall_is_other() {
    assert_eq!(accuracy("other fall other", "walking falling post-fall-lying", &Settings::default()), Some(1.0));
    assert_eq!(accuracy("non_fall fall", "walk fall", &Settings::default()), Some(1.0));
    assert_matches!(*refused(&words("other fall"), &words("0 1")).problem, Problem::Classes { .. });
}

#[test]
fn vocabularies_meet_by_meaning_through_a_named_map() {
    let scored = scored(&words("standing lie_down lying"), &words("stand lying_down lie_down"), &Settings::default());
    assert_eq!(
        (scored.scores.accuracy, scored.alignment.predicted_map.as_deref()),
        (Some(1.0), Some("safer-to-omnifall"))
    );
    assert_eq!(
        accuracy(
            "walk fall lie_down",
            "walking falling post-fall-lying",
            &Settings { predicted: side("activity-map-to-safer"), ..Settings::default() }
        ),
        Some(1.0)
    );
    assert_eq!(accuracy("stand fall lie_down", "standing falling lying", &Settings::default()), Some(1.0));
}

fn side(map: &str) -> fallscope_score::SideSettings {
    fallscope_score::SideSettings { map: Some(ClassMap::named(map).unwrap()), ..Default::default() }
}

#[test]
fn a_lie_down_that_could_be_either_vocabularys_is_asked_about() {
    let (truth, predicted) = ("other fall lie_down", "stand fall lie_down");
    let error = refused(&words(truth), &words(predicted));
    assert_eq!(accuracy(truth, predicted, &remedied(&error, "--map none")), Some(2.0 / 3.0));
    assert_eq!(accuracy(truth, predicted, &remedied(&error, "--map safer-to-omnifall")), Some(1.0 / 3.0));
}

#[test]
fn the_users_pairs_override_the_built_in_map() {
    let mut settings = Settings::default();
    settings.predicted.map =
        Some(ClassMap { name: ClassMap::CUSTOM.into(), pairs: vec![("Lie down".into(), "fallen".into())] });
    let scored = scored(&words("standing fallen"), &words("stand lie_down"), &settings);
    assert_eq!(
        (scored.scores.accuracy, scored.alignment.predicted_map.as_deref()),
        (Some(1.0), Some("safer-to-omnifall + custom"))
    );
}

#[test]
fn a_misspelt_name_in_a_map_is_noted() {
    let mut settings = Settings::default();
    settings.predicted.map = Some(ClassMap { name: ClassMap::CUSTOM.into(), pairs: vec![("z".into(), "b".into())] });
    assert_noted(&scored(&letters("ab"), &letters("ac"), &settings), "not in the predictions: `z`");
}

#[test]
fn micro_classes_become_macro_classes_unless_they_are_predicted() {
    let truth = words("walk_cane bend_getting_up mistake");
    let scores = scored(&truth, &words("walk getting_up walk"), &Settings::default()).scores;
    assert_eq!((scores.accuracy, scores.unlabelled), (Some(1.0), 1));
    assert_eq!(accuracy("walk_cane walk_walker", "walk_cane walk_cane", &Settings::default()), Some(0.5));
}

#[test]
fn numbers_against_names_are_listed_before_scoring() {
    let (truth, predicted) = ("stand bend fall", "0 7 9");
    let error = refused(&words(truth), &words(predicted));
    assert!(error.to_string().contains("(`0`, `7`, `9`)"), "{error}");
    assert_eq!(accuracy(truth, predicted, &remedied(&error, "--map safer-outputs")), Some(1.0));
}

#[test]
fn a_misspelt_background_is_an_error() {
    let (labels, mut settings) = (letters("aabb"), Settings::default());
    settings.protocol.background = vec!["z".into()];
    let error = evaluate_in(&Context::default(), &labels, &labels, &settings).unwrap_err();
    assert_matches!(*error.problem, Problem::Background { .. });
}

#[test]
fn wheelchair_results_under_the_other_subsets_names_are_mapped_by_id() {
    let (mut truth, misnamed) = (words("propel transfer fall"), words("stand_activity fall lie_down"));
    truth.vocabulary = Some(Vocabulary::Wheelchair);
    let own =
        Submission { own_truth: vec![Source { path: "result", labels: &misnamed }], ..submission("result", &misnamed) };
    let report =
        evaluate(&[Source { path: "truth", labels: &truth }], &[own], &Context::default(), &Settings::default())
            .unwrap()
            .report;
    let scored = &report.submissions[0];
    assert_eq!((scored.scores.accuracy, scored.own_truth.as_ref().unwrap().differing), (Some(1.0), 0));
}
