//! The page that an address names.

use std::collections::BTreeMap;

use crate::outside::opening::is_id;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Route {
    Home,
    Lesson(String),
    Sandbox,
    Fabric,
    /// What follows `#/share/`.
    Share(String),
    Open,
    Assignment,
    Teach,
    Reference,
    Unknown(String),
}

impl Route {
    pub fn parse(hash: &str) -> Route {
        let path = hash.trim_start_matches('#').split('?').next().unwrap_or("").trim_matches('/');
        match path.split_once('/').unwrap_or((path, "")) {
            ("", "") => Route::Home,
            ("sandbox", "") => Route::Sandbox,
            ("fabric", "") => Route::Fabric,
            ("open", "") => Route::Open,
            ("assignment", "") => Route::Assignment,
            ("teach", "") => Route::Teach,
            ("reference", "") => Route::Reference,
            ("share", code) => Route::Share(code.to_owned()),
            ("lesson", id) if is_id(id) => Route::Lesson(id.to_owned()),
            _ => Route::Unknown(hash.to_owned()),
        }
    }
}

pub(super) fn hash() -> String {
    gloo::utils::window().location().hash().unwrap_or_default()
}

/// A parameter after the `?` of the fragment.
pub(super) fn parameter(name: &str) -> Option<String> {
    web_sys::UrlSearchParams::new_with_str(hash().split_once('?')?.1).ok()?.get(name)
}

/// The lessons that an instructor has chosen. It lives only in the address.
pub(super) struct Assignment {
    pub title: String,
    pub lessons: Vec<String>,
}

impl Assignment {
    pub fn current() -> Option<Assignment> {
        let mut seen = BTreeMap::new();
        let listed = parameter("lessons")?;
        let ids =
            listed.split(',').map(str::trim).filter(|id| !id.is_empty() && seen.insert(*id, ()).is_none());
        Some(Assignment {
            lessons: ids.map(str::to_owned).collect(),
            title: parameter("title").unwrap_or_default(),
        })
    }

    pub fn query(&self) -> String {
        let encode = |text: &str| String::from(js_sys::encode_uri_component(text));
        let lessons: Vec<String> = self.lessons.iter().map(|id| encode(id)).collect();
        let title =
            if self.title.is_empty() { String::new() } else { format!("title={}&", encode(&self.title)) };
        format!("?{title}lessons={}", lessons.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_parse() {
        assert_eq!(Route::parse(""), Route::Home);
        assert_eq!(Route::parse("#/"), Route::Home);
        assert_eq!(Route::parse("#/sandbox?run=x"), Route::Sandbox);
        assert_eq!(Route::parse("#/fabric"), Route::Fabric);
        assert_eq!(Route::parse("#/lesson/a-b/"), Route::Lesson("a-b".into()));
        assert_eq!(Route::parse("#/share/1.a-_"), Route::Share("1.a-_".into()));
    }

    #[test]
    fn a_lesson_id_cannot_leave_the_lessons_folder() {
        for hash in ["#/lesson/../x", "#/lesson/%2e%2e", "#/lesson/a/b", "#/lesson/"] {
            assert_eq!(Route::parse(hash), Route::Unknown(hash.into()));
        }
    }
}
