//! Reading files that are chosen or dropped.

use js_sys::{Array, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::model::sandbox::opening::{self, MOST_FILE_BYTES, MOST_PROGRAM_BYTES, Opened};
use crate::model::sandbox::project::{Kind, MOST_FILES};

/// A dropped home folder is not walked to its end.
const MOST_ENTRIES: usize = 5_000;
/// More than a browser stores for a site.
const MOST_SAVED_MEBIBYTES: u32 = 16;

#[wasm_bindgen]
extern "C" {
    type File;
    #[wasm_bindgen(method, getter)]
    fn name(this: &File) -> String;
    #[wasm_bindgen(method, getter = webkitRelativePath)]
    fn relative_path(this: &File) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn size(this: &File) -> f64;
    #[wasm_bindgen(method, js_name = arrayBuffer)]
    fn array_buffer(this: &File) -> Promise;

    /// A file input, or a `DataTransfer`.
    type Holder;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Holder) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn items(this: &Holder) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn types(this: &Holder) -> Array;

    type Drag;
    #[wasm_bindgen(method, getter = dataTransfer)]
    fn transfer(this: &Drag) -> Option<Holder>;

    type Item;
    #[wasm_bindgen(method, js_name = webkitGetAsEntry)]
    fn entry(this: &Item) -> Option<Entry>;

    type Entry;
    #[wasm_bindgen(method, getter = isDirectory)]
    fn is_folder(this: &Entry) -> bool;
    #[wasm_bindgen(method, getter = fullPath)]
    fn full_path(this: &Entry) -> String;
    #[wasm_bindgen(method)]
    fn file(this: &Entry, done: &Function, failed: &Function);
    #[wasm_bindgen(method, js_name = createReader)]
    fn reader(this: &Entry) -> Reader;

    type Reader;
    #[wasm_bindgen(method, js_name = readEntries)]
    fn read_entries(this: &Reader, done: &Function, failed: &Function);
}

/// Each path with its file, or why that is out of reach.
type Found = Vec<(String, Result<File, String>)>;

fn unreadable(_: JsValue) -> String {
    "the browser could not read it".into()
}

fn listed(holder: &Holder) -> Found {
    let with_path =
        |file: File| (file.relative_path().filter(|path| !path.is_empty()).unwrap_or(file.name()), Ok(file));
    Array::from(&holder.files()).iter().map(JsCast::unchecked_into).map(with_path).collect()
}

fn take_chosen(event: &Event) -> Found {
    let input = event.target_unchecked_into::<HtmlInputElement>();
    let found = listed(input.unchecked_ref());
    // Or choosing the same file again would be no change.
    input.set_value("");
    found
}

/// The first of the files that were chosen or dropped.
pub(super) struct OneFile(File);

impl OneFile {
    pub fn chosen(event: &Event) -> Option<OneFile> {
        Self::first(take_chosen(event))
    }

    pub fn dropped(event: &DragEvent) -> Option<OneFile> {
        Self::first(listed(&dragged_files(event)?))
    }

    fn first(found: Found) -> Option<OneFile> {
        found.into_iter().next()?.1.ok().map(OneFile)
    }

    pub fn name(&self) -> String {
        self.0.name()
    }

    pub fn read_text(self, most_mebibytes: u32, done: Callback<Result<String, String>>) {
        spawn_local(async move {
            done.emit(match self.0.size() > f64::from(most_mebibytes << 20) {
                true => Err(format!("the file is larger than {most_mebibytes} MiB")),
                false => bytes_of(&self.0).await.and_then(|bytes| cvm::decode(&bytes)),
            })
        });
    }
}

async fn bytes_of(file: &File) -> Result<Vec<u8>, String> {
    file.array_buffer().await.map(|buffer| Uint8Array::new(&buffer).to_vec()).map_err(unreadable)
}

async fn walk(entries: Vec<Entry>) -> Found {
    let (mut found, mut seen) = (Found::new(), 0);
    let mut entries = std::collections::VecDeque::from(entries);
    while let Some(entry) = entries.pop_front() {
        let path = entry.full_path().trim_start_matches('/').to_owned();
        seen += 1;
        if seen > MOST_ENTRIES {
            found.push((path, Err("the folder is too large to be read to its end".into())));
            break;
        } else if opening::is_hidden(&path) {
            continue;
        } else if entry.is_folder() {
            // A reader gives its folder in batches, and then an empty one.
            let reader = entry.reader();
            while entries.len() <= MOST_ENTRIES {
                match Promise::new(&mut |done, failed| reader.read_entries(&done, &failed))
                    .await
                    .map(|it| Array::from(&it))
                {
                    Ok(batch) if batch.length() == 0 => break,
                    Ok(batch) => entries.extend(batch.iter().map(JsCast::unchecked_into::<Entry>)),
                    Err(error) => {
                        found.push((path, Err(unreadable(error))));
                        break;
                    }
                }
            }
        } else {
            let file = Promise::new(&mut |done, failed| entry.file(&done, &failed)).await;
            found.push((path, file.map(JsCast::unchecked_into).map_err(unreadable)));
        }
    }
    found
}

/// It reads C first, and no more than could be kept.
async fn read(mut found: Found) -> Vec<Opened> {
    found.retain(|(path, _)| !opening::is_hidden(path));
    found.sort_by_cached_key(|(path, _)| (Kind::of(path) == Kind::Data, path.clone()));
    let (mut opened, mut total) = (Vec::new(), 0);
    let may_be_shared = matches!(&found[..], [(path, _)] if path.ends_with(".json"));
    for (path, file) in found {
        let bytes = match file {
            Ok(file) if may_be_shared && file.size() <= f64::from(MOST_SAVED_MEBIBYTES << 20) => {
                bytes_of(&file).await
            }
            Ok(file) if file.size() > MOST_FILE_BYTES as f64 => Err(opening::too_large()),
            // Some of those read will be refused, so there is room to spare.
            Ok(_) if opened.len() >= 4 * MOST_FILES || total > 4 * MOST_PROGRAM_BYTES => {
                Err(opening::too_many())
            }
            Ok(file) => bytes_of(&file).await,
            Err(reason) => Err(reason),
        };
        total += bytes.as_ref().map_or(0, Vec::len);
        opened.push(Opened { path, bytes });
    }
    opened
}

#[derive(PartialEq, Properties)]
pub(crate) struct PickerProps {
    pub label: AttrValue,
    pub takes_folder: bool,
    pub on_pick: Callback<Vec<Opened>>,
}

#[component]
pub(crate) fn Picker(props: &PickerProps) -> Html {
    let on_pick = props.on_pick.clone();
    let onchange = move |event: Event| {
        let (found, on_pick) = (take_chosen(&event), on_pick.clone());
        if !found.is_empty() {
            spawn_local(async move { on_pick.emit(read(found).await) });
        }
    };
    html! {
        <label class="button small picker">
            {&props.label}
            <input type="file" multiple=true webkitdirectory={props.takes_folder} {onchange} />
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct FilePickerProps {
    pub label: AttrValue,
    /// Its text, or why that cannot be had.
    pub on_pick: Callback<Result<String, String>>,
}

/// For one of the files that the lab itself saves, which may be larger than a program's.
#[component]
pub(crate) fn FilePicker(props: &FilePickerProps) -> Html {
    let on_pick = props.on_pick.clone();
    let onchange = move |event: Event| {
        if let Some(file) = OneFile::chosen(&event) {
            file.read_text(MOST_SAVED_MEBIBYTES, on_pick.clone());
        }
    };
    html! { <label class="button small picker">{&props.label}<input type="file" accept=".json" {onchange} /></label> }
}

#[derive(PartialEq, Properties)]
pub(crate) struct DropZoneProps {
    pub on_drop: Callback<Vec<Opened>>,
    pub children: Html,
}

/// Dragged text is left to the editor.
fn dragged_files(event: &DragEvent) -> Option<Holder> {
    event.unchecked_ref::<Drag>().transfer().filter(|holder| holder.types().includes(&"Files".into(), 0))
}

#[component]
pub(crate) fn DropZone(props: &DropZoneProps) -> Html {
    let is_over = use_state_eq(|| false);
    let (enter, leave, end) = (is_over.setter(), is_over.setter(), is_over.setter());
    let ondragover = move |event: DragEvent| {
        if dragged_files(&event).is_some() {
            event.prevent_default();
            enter.set(true);
        }
    };
    let on_drop = props.on_drop.clone();
    let ondrop = move |event: DragEvent| {
        end.set(false);
        let Some(holder) = dragged_files(&event) else { return };
        event.prevent_default();
        // Both lists are emptied once the event is over.
        let items = Array::from(&holder.items());
        let entries: Vec<Entry> =
            items.iter().filter_map(|item| item.unchecked_ref::<Item>().entry()).collect();
        let (files, on_drop) = (listed(&holder), on_drop.clone());
        spawn_local(async move {
            let found = if entries.is_empty() { files } else { walk(entries).await };
            on_drop.emit(read(found).await);
        });
    };
    html! {
        <div class={classes!("drop-zone", is_over.then_some("over"))} {ondragover} {ondrop}
            ondragleave={move |_| leave.set(false)}>
            {props.children.clone()}
        </div>
    }
}
