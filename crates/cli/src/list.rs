//! `rdmalab list`

use engine::{Lesson, Variant};
use serde_json::{Value, json};

use crate::library;
use crate::output::say;

pub fn list(as_json: bool) -> Result<u8, String> {
    let lessons = library::built_in_ids().map(library::open).collect::<Result<Vec<_>, _>>()?;
    if as_json {
        say(format_args!("{:#}", lessons.iter().map(|lesson| to_json(lesson)).collect::<Value>()));
        return Ok(0);
    }
    for lesson in lessons {
        say(format_args!("{}: {}", lesson.about().id, lesson.about().title));
        for variant in lesson.variants() {
            let verdict = lesson.expectation(variant).to_string().to_lowercase();
            say(format_args!(
                "  {:<20} {verdict:<10} {} ({})",
                variant.name, variant.title, variant.replaces
            ));
        }
    }
    Ok(0)
}

/// `variants` holds those that can be passed to `--with`; versions of other files are apart.
fn to_json(lesson: &Lesson) -> Value {
    let describe = |variant: &Variant| {
        json!({
            "name": variant.name,
            "title": variant.title,
            "file": variant.file,
            "expect": lesson.expectation(variant),
            "scenarios": variant.expect,
        })
    };
    let (main, other): (Vec<_>, Vec<_>) =
        lesson.variants().iter().partition(|variant| variant.replaces == lesson.editable());
    let scenarios = lesson.scenarios().iter().map(|scenario| {
        json!({"name": scenario.name, "required": scenario.required, "editable": scenario.editable})
    });
    json!({
        "id": lesson.about().id,
        "title": lesson.about().title,
        "editable": lesson.editable(),
        "variants": main.into_iter().map(describe).collect::<Value>(),
        "other_variants": other.into_iter().map(describe).collect::<Value>(),
        "scenarios": scenarios.collect::<Value>(),
        "inputs": lesson.inputs().iter().map(|input| input.name.as_str()).collect::<Value>(),
    })
}
