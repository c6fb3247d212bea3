//! The files that a user picks or drops, folders included.

use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use crate::messages::PageFile;

/// A file under its name, or under its path where it came in a folder.
pub fn named(file: File) -> PageFile {
    let in_folder = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
    PageFile { path: in_folder.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), blob: file.into() }
}

/// The files of a picker.
pub fn listed(list: Option<FileList>) -> Vec<PageFile> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).map(named).collect()
}

/// The files of a drop. Call it while the event is handled: the browser empties `transfer` afterwards.
pub fn dropped(transfer: &DataTransfer) -> impl Future<Output = Result<Vec<PageFile>, JsValue>> + use<> {
    let items = transfer.items();
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => entries.push(folder),
            None => files.extend(item.get_as_file().ok().flatten().map(named)),
        }
    }
    async move {
        while let Some(entry) = entries.pop() {
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_ref()).await?);
                continue;
            }
            let file = Promise::new(&mut |done, failed| {
                entry.unchecked_ref::<FileSystemFileEntry>().file_with_callback_and_callback(&done, &failed);
            });
            let blob = JsFuture::from(file).await?.unchecked_into();
            files.push(PageFile { path: entry.full_path().trim_start_matches('/').to_owned(), blob });
        }
        Ok(files)
    }
}

async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let (reader, mut children) = (folder.create_reader(), Vec::new());
    // A reader hands out a hundred entries at a time, and then none.
    loop {
        let batch = Promise::new(&mut |done, failed| {
            if let Err(thrown) = reader.read_entries_with_callback_and_callback(&done, &failed) {
                failed.call1(&JsValue::NULL, &thrown).ok();
            }
        });
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(children);
        }
        children.extend(batch.into_iter().map(JsCast::unchecked_into));
    }
}
