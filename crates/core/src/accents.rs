//! Unicode's two ways of writing an accented letter. The page asks the browser, which saves it 55 KB of tables.

#[cfg(not(target_family = "wasm"))]
use unicode_normalization::UnicodeNormalization;

/// `text` with each accent apart from its letter: NFD.
pub fn apart(text: &str) -> String {
    #[cfg(not(target_family = "wasm"))]
    return text.nfd().collect();
    #[cfg(target_family = "wasm")]
    in_form(text, "NFD")
}

/// `text` with accents joined to their letters: NFC.
pub fn joined(text: &str) -> String {
    #[cfg(not(target_family = "wasm"))]
    return text.nfc().collect();
    #[cfg(target_family = "wasm")]
    in_form(text, "NFC")
}

#[cfg(target_family = "wasm")]
fn in_form(text: &str, form: &str) -> String {
    if text.is_ascii() { text.into() } else { js_sys::JsString::from(text).normalize(form).into() }
}
