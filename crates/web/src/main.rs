//! The RDMA Lab site. `model` is plain Rust, `workbench` draws it, `jobs` runs long searches off the
//! page, `site` owns what there is only one of (the address, the theme), and `embed` mounts a workbench in
//! somebody else's page. Both of those get their files and storage from `outside`.

mod crash;
mod embed;
mod format;
mod glossary;
mod jobs;
mod markdown;
mod model;
mod outside;
mod site;
mod workbench;

/// The site, an embed and a worker each enter through a function of their own.
fn main() {}
