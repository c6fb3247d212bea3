//! Moves what the first view does not run into a second module, which `www/deferred.js` fetches when it is first called.
//!
//! That call waits for the network, so only the worker's functions move: readers of other formats, other networks,
//! reports. Which of them the first view runs is found by opening the page, so there is no list to keep up.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::Path,
};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{
    shell::{Run, root},
    tools::{self, Tools},
};

const MODULE: &str = "fallscope-page_bg.wasm";
const BINDINGS: &str = "fallscope-page.js";

/// Trunk's module with the names of its functions.
pub struct Named(TempDir);

impl Named {
    /// Takes the names out of the module in `dist`, and keeps a copy that has them. `None` without Binaryen.
    pub fn take(dist: &Path, tools: &Tools) -> Result<Option<Self>> {
        if tools.find("wasm-split").is_none() {
            eprintln!("The first load will be larger than it need be: install Binaryen 121 or later");
            return Ok(None);
        }
        let folder = TempDir::new()?;
        let named = folder.path().join("named.wasm");
        // The instances of a generic function then lie side by side, where gzip finds what they share.
        let sort = ["--debuginfo", "--reorder-functions-by-name", "-o"];
        tools.command("wasm-opt").arg(dist.join(MODULE)).args(sort).arg(&named).run()?;
        tools.command("wasm-opt").arg(named).args(["--strip-debug", "-o"]).arg(dist.join(MODULE)).run()?;
        Ok(Some(Self(folder)))
    }

    /// Replaces the module in `dist` by its two parts. Without a browser it stays whole.
    pub fn split(self, dist: &Path, tools: &Tools) -> Result<()> {
        let Ok(chromium) = tools::chromium().inspect_err(|cause| eprintln!("The first load will be larger: {cause:#}"))
        else {
            return Ok(());
        };
        let binaryen = |program: &str, arguments: &str| {
            tools.command(program).current_dir(self.0.path()).args(arguments.split(' ')).read()
        };
        // The page is opened from `dist` with a module that notes what runs, and the notes are left there.
        binaryen("wasm-split", "named.wasm --instrument -o instrumented.wasm")?;
        fs::copy(self.0.path().join("instrumented.wasm"), dist.join(MODULE))?;
        let mut visit = Tools::node(root())?.command("npx");
        visit.args(["playwright", "test", "-c", "xtask/first-view"]);
        visit.env("FALLSCOPE_CHROMIUM", chromium).env("FALLSCOPE_DIST", dist).run()?;
        let mut lines = String::new();
        for notes in (0..).map(|number| dist.join(format!("{number}.profile"))).take_while(|notes| notes.exists()) {
            fs::copy(&notes, self.0.path().join("profile")).and_then(|_| fs::remove_file(&notes))?;
            lines += &(binaryen("wasm-split", "named.wasm --print-profile=profile")? + "\n");
        }
        let graph = binaryen("wasm-opt", "named.wasm --quiet --print-call-graph")?;
        let needed = needed_by_the_page(&graph);
        let ran: BTreeSet<_> = lines.lines().filter_map(|line| line.strip_prefix("+ ")).collect();
        let all: BTreeSet<_> = lines.lines().filter_map(|line| line.strip_prefix("- ")).collect();
        let moved: Vec<_> = all.difference(&ran).filter(|name| !needed.contains(*name)).copied().collect();
        ensure!(!ran.is_empty() && !moved.is_empty(), "the profile of the first view is empty");

        fs::write(self.0.path().join("moved"), moved.join("\n"))?;
        binaryen("wasm-split", "named.wasm --split-funcs @moved -o1 first.wasm -o2 second.wasm")?;
        fs::copy(self.0.path().join("first.wasm"), dist.join(MODULE))?;
        install(dist, &fs::read(self.0.path().join("second.wasm"))?)
    }
}

/// Writes the second part under a name that only this build has, so that it cannot meet another build's first part.
fn install(dist: &Path, second: &[u8]) -> Result<()> {
    let digest: String = Sha256::digest(second).iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    let file = format!("fallscope-page_{digest}.wasm");
    fs::write(dist.join(&file), second)?;
    let rewrite = |name: &str, before: &str, from: &str, to: String| {
        let text = fs::read_to_string(dist.join(name))?;
        ensure!(text.contains(from), "{name} no longer holds `{from}`");
        Ok(fs::write(dist.join(name), before.to_owned() + &text.replace(from, &to))?)
    };
    let imports = format!(r#"= withDeferred(__wbg_get_imports(), "{file}", () => wasm);"#);
    rewrite(BINDINGS, include_str!("../../www/deferred.js"), "= __wbg_get_imports();", imports)?;
    // Browsers do not fetch such a link, and the service worker stores every link's file.
    rewrite("index.html", "", "</head>", format!("<link rel=\"related\" href=\"{file}\">\n</head>"))
}

/// All that the page's own thread can call, and the engine, whose GPU paths no software adapter shows in full.
/// `graph` is Binaryen's call graph, in Graphviz's language.
fn needed_by_the_page(graph: &str) -> BTreeSet<&str> {
    let (mut calls, mut waiting) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for line in graph.lines() {
        match line.split('"').collect::<Vec<_>>()[..] {
            [_, caller, " -> ", callee, ..] => calls.entry(caller).or_default().push(callee),
            [_, name, ..] if is_in(name, "fallscope_engine", "") => waiting.push(name),
            // An export.
            [_, name, ..] if line.contains("fillcolor=\"gray\"") => waiting.push(name),
            // Any pointer may lead to a function of the table, but only the worker has the lists of readers.
            [_, name, ..] if line.contains("rounded") && !is_in(name, "fallscope_formats", "") => waiting.push(name),
            _ => {}
        }
    }
    let mut needed = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if !is_in(name, "fallscope_page", "worker::") && needed.insert(name) {
            waiting.extend(calls.get(name).into_iter().flatten());
        }
    }
    needed
}

/// Whether a function, or the type whose method it is, lies in this module of this crate. Binaryen writes the brackets
/// around a crate's hash as `\5b` and `\5d`.
fn is_in(name: &str, package: &str, module: &str) -> bool {
    let path = name.trim_start_matches('<').strip_prefix(package).and_then(|rest| rest.split_once(r"\5d::"));
    path.is_some_and(|(_, path)| path.starts_with(module))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_worker_alone_reaches_may_move() {
        let graph = r#"
            "start" [style="filled", fillcolor="gray"];
            "<fallscope_engine\5b8d\5d::Run>::next" [style="filled", fillcolor="white"];
            "report" [style="filled", fillcolor="white"];
            "start" -> "fallscope_page\5b2f\5d::worker::listen"; // call
            "fallscope_page\5b2f\5d::worker::listen" -> "report"; // call
            "fallscope_page\5b2f\5d::worker::listen" -> "format"; // call
            "click" -> "format"; // call
            "click" [style="filled, rounded"];
            "fallscope_formats\5b71\5d::read" [style="filled, rounded"];"#;
        let engine = r"<fallscope_engine\5b8d\5d::Run>::next";
        assert_eq!(Vec::from_iter(needed_by_the_page(graph)), [engine, "click", "format", "start"]);
    }
}
