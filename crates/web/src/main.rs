//! The RDMA Lab site. `model` is plain Rust, `workbench` draws it, `jobs` runs long searches off the
//! page, and `site` owns what there is only one of: the address, the storage and the theme.

mod format;
mod jobs;
mod markdown;
mod model;
mod site;
mod workbench;

fn main() {
    // A worker loads this same bundle, has no window, and is entered through `run_job`.
    if web_sys::window().is_some() {
        site::start();
    }
}
