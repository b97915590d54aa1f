//! A searchable list of statuses, errnos, reject reasons and terms.

use serde::Deserialize;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::frame::{failed, header, waiting};
use super::route::parameter;
use crate::format::counted;
use crate::glossary;
use crate::markdown::sentence;
use crate::outside::{fetch, use_loaded};

const KINDS: [(&str, &str); 4] = [
    ("status", "Completion statuses"),
    ("errno", "Errnos"),
    ("event", "Connection events"),
    ("reject", "Reject reasons"),
];

#[derive(Deserialize)]
struct Errors {
    entries: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    kind: String,
    name: String,
    number: i64,
    text: String,
    means: String,
    causes: Vec<String>,
    run: Option<String>,
    why_no_run: String,
}

/// A number, in decimal or hex, finds what has that number. Words must all occur.
fn finds(query: &str, number: Option<i64>, texts: &[&str]) -> bool {
    let text = texts.join(" ").to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| {
        let digits = word.trim_start_matches('-');
        match digits.strip_prefix("0x").map_or(digits.parse(), |hex| i64::from_str_radix(hex, 16)) {
            Ok(wanted) => number == Some(wanted),
            Err(_) => text.contains(word),
        }
    })
}

#[component]
pub(super) fn ReferencePage() -> Html {
    let errors =
        use_loaded(async || fetch::of_this_release(fetch::json::<Errors>("reference/errors.json")).await);
    let query = use_state(|| parameter("q").unwrap_or_default());
    let errors = match errors.as_deref() {
        None => return waiting("Loading the reference…"),
        Some(Err(failure)) => return failed("The reference did not load", failure),
        Some(Ok(errors)) => &errors.entries,
    };
    let is_found = |it: &&Entry| {
        finds(&query, Some(it.number), &[&it.kind, &it.name, &it.text, &it.means, &it.causes.join(" ")])
    };
    let errors: Vec<&Entry> = errors.iter().filter(is_found).collect();
    let glossary = glossary::loaded().unwrap_or_default();
    let terms: Vec<_> =
        glossary.terms.iter().filter(|(name, it)| finds(&query, None, &[name, &it.stands_for])).collect();
    // There are hundreds, so they are listed only when looked for.
    let is_named = |name: &str| {
        !query.trim().is_empty() && finds(&query, None, &[name]) && errors.iter().all(|it| it.name != name)
    };
    let names: Vec<_> = glossary.names.iter().filter(|(name, _)| is_named(name)).collect();
    let oninput = {
        let query = query.setter();
        move |event: InputEvent| query.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <>
            {header(Some("Reference"))}
            <main class="page narrow lookup">
                <h1>{"What does it mean?"}</h1>
                <p class="lead">{"Type the number, name or message that you were given. Most errors link to a run that produces them."}</p>
                <input type="search" aria-label="Search the reference" placeholder="12, RNR, Cannot allocate memory"
                    value={(*query).clone()} {oninput} />
                <p role="status" class="muted">{counted((errors.len() + terms.len() + names.len()) as u64, "result")}</p>
                for (kind, title) in KINDS.into_iter().filter(|(kind, _)| errors.iter().any(|it| it.kind == *kind)) {
                    <section>
                        <h2>{title}</h2>
                        for found in errors.iter().filter(|it| it.kind == kind) { {entry(found)} }
                    </section>
                }
                if terms.len() + names.len() > 0 {
                    <section>
                        <h2>{"Glossary"}</h2>
                        <dl>
                            for (name, term) in terms {
                                <dt>{name}</dt>
                                <dd><strong>{&term.stands_for}{". "}</strong>{sentence(&term.means)}</dd>
                            }
                            for (name, text) in names { <dt><code>{name}</code></dt><dd>{sentence(text)}</dd> }
                        </dl>
                    </section>
                }
            </main>
        </>
    }
}

fn entry(entry: &Entry) -> Html {
    html! {
        <article>
            <h3><span class="badge">{entry.number}</span>{" "}<code>{&entry.name}</code>{" "}<small>{&entry.text}</small></h3>
            <p>{sentence(&entry.means)}</p>
            if !entry.causes.is_empty() { <ul>for cause in &entry.causes { <li>{sentence(cause)}</li> }</ul> }
            if let Some(run) = &entry.run {
                <a href={format!("#/sandbox?run={run}")} aria-label={format!("See it happen: {}", entry.name)}>{"See it happen →"}</a>
            } else {
                <p class="muted">{sentence(&entry.why_no_run)}</p>
            }
        </article>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_finds_only_that_number() {
        let texts = ["IBV_WC_RETRY_EXC_ERR", "after 120 tries"];
        assert!(["12", "0xc", "-12", "retry 12", "Exc_err", ""].iter().all(|query| finds(
            query,
            Some(12),
            &texts
        )));
        assert!(["120", "1", "retry 13", "rnr"].iter().all(|query| !finds(query, Some(12), &texts)));
    }
}
