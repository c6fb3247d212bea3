//! `--help` and completions.

use crate::fallscope;

#[test]
fn every_example_in_the_help_is_accepted_as_it_is_written() {
    for command in ["help", "inspect", "predict", "score", "eval", "keypoints", "convert", "export", "completions"] {
        let help = if command == "help" { fallscope(&["--help"]) } else { fallscope(&[command, "--help"]) }.1;
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  fallscope ")).collect();
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            let scratch = tempfile::tempdir().unwrap();
            let mut run = std::process::Command::new(env!("CARGO_BIN_EXE_fallscope"));
            let run = run.args(example.split(' ').take_while(|&word| word != ">")).current_dir(scratch.path());
            // The files do not exist, which is status 1. A wrong flag would be 2.
            assert!(matches!(run.output().unwrap().status.code(), Some(0 | 1)), "{example}");
        }
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let (status, script, _) = fallscope(&["completions", shell]);
        assert!(status == 0 && script.contains("predict") && script.contains("protocol"), "{shell}");
    }
}
