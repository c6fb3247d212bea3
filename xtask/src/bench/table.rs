//! The table in which every suite reports.

/// Rates of Fallscope and a peer, printed as Markdown row by row.
pub struct Table;

impl Table {
    /// Prints the heading. `unit` is a rate, such as "windows a second".
    pub fn new(title: &str, unit: &str) -> Self {
        println!("\n{title}, in {unit}:\n\n| Case | Fallscope | Peer | Peer's rate | Ratio |\n|---|--:|---|--:|--:|");
        Self
    }

    /// Prints one comparison.
    pub fn row(&self, case: &str, ours: f64, peer: &str, theirs: f64) {
        println!("| {case} | {} | {peer} | {} | {:.1}x |", rounded(ours), rounded(theirs), ours / theirs);
    }
}

/// Prints the heading of a table with columns of its own.
pub fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}:\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row of such a table.
pub fn cells(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// Three significant digits, which is all that a timing holds.
pub fn rounded(rate: f64) -> f64 {
    format!("{rate:.2e}").parse().unwrap_or(rate)
}
