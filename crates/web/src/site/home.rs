//! The front page.

use yew::prelude::*;

use super::course_map::{cards, continue_button, failed, tally, use_catalogue};
use super::frame::header;
use super::transfer::Transfer;

/// Each is an address, a title and what is there.
const TOOLS: [(&str, &str, &str); 5] = [
    (
        "#/sandbox",
        "The sandbox",
        "Run your own verbs or rdma_cm program on simulated hosts, and be told why it fails.",
    ),
    (
        "#/reference",
        "Errors and terms",
        "Look up a status, errno or reject reason, and open a run that produces it.",
    ),
    (
        "#/fabric",
        "Your fabric",
        "Paste what ibnetdiscover prints. See the routes, the partitions and who can talk to whom.",
    ),
    ("#/teach", "Assign lessons", "Make a link to the lessons that you choose, for a class."),
    (
        "#/open",
        "Open a file or lesson",
        "A lesson folder that you or somebody else wrote, or a file from Share.",
    ),
];

const METHOD: [(&str, &str); 3] = [
    ("Break it", "Step through the C, change its inputs and choose which thread moves, until it fails."),
    (
        "Rewind it",
        "Every step is explained in a sentence and drawn in a picture, and every step can be undone.",
    ),
    (
        "Fix it",
        "Edit the code your own way. Check searches inputs and schedules for one that still breaks it.",
    ),
];

#[component]
pub(super) fn Home() -> Html {
    let (catalogue, redraw) = (use_catalogue(), use_force_update());
    let (start, tracks) = match catalogue.as_deref() {
        None => (Html::default(), html! { <p class="muted loading">{"Loading the lessons…"}</p> }),
        Some(Err(failure)) => (Html::default(), failed("The lessons did not load", failure)),
        Some(Ok(catalogue)) => (
            continue_button(&catalogue.entries(), ""),
            html! {
                for (title, summary, entries) in catalogue.tracks() {
                    <section class="course-track">
                        <h2>{title}{" "}<small>{tally(&entries)}</small></h2>
                        <p>{summary}</p>
                        {cards(&entries, "")}
                    </section>
                }
            },
        ),
    };
    html! {
        <>
            {header(None)}
            <main class="page home">
                <section class="hero">
                    <div>
                        <h1>{"Learn RDMA by breaking and fixing it"}</h1>
                        <p>
                            {"Go from your first message to real bugs from InfiniBand's history, on a \
                              simulated stack in this tab. The C on screen is the code that runs. You need \
                              no adapter and no account."}
                        </p>
                        <p class="start">{start}</p>
                    </div>
                    <figure>
                        {diagram()}
                        <figcaption>
                            <strong>{"RDMA"}</strong>
                            {", remote direct memory access, lets a network adapter move data straight \
                              between the memories of two programs, without either kernel copying it. It \
                              connects supercomputers, storage and AI clusters."}
                        </figcaption>
                    </figure>
                </section>
                <h2 class="spoken">{"How a lesson goes"}</h2>
                <ol class="method">
                    for (title, text) in METHOD { <li><h3>{title}</h3><p>{text}</p></li> }
                </ol>
                {tracks}
                <section class="course-track">
                    <h2>{"Beyond the course"}</h2>
                    <div class="cards">
                        for (href, title, text) in TOOLS { <a class="card" {href}><h3>{title}</h3><p>{text}</p></a> }
                    </div>
                </section>
                <Transfer heading="Your progress" on_import={move |()| redraw.force_update()} />
            </main>
        </>
    }
}

fn diagram() -> Html {
    let host = |x: u32, lane: &'static str| {
        html! {
            <g class={lane} transform={format!("translate({x} 1)")}>
                <rect class="host" width="150" height="146" rx="10" />
                <rect class="part" x="12" y="12" width="126" height="32" rx="6" />
                <text x="75" y="32">{"program's memory"}</text>
                <rect class="skipped" x="12" y="57" width="78" height="32" rx="6" />
                <text class="faint" x="51" y="77">{"kernel"}</text>
                <rect class="part" x="12" y="102" width="126" height="32" rx="6" />
                <text x="75" y="122">{"adapter"}</text>
            </g>
        }
    };
    html! {
        <svg class="diagram" viewBox="0 0 420 148" role="img"
            aria-label="Data goes from memory to memory through two adapters, past both kernels">
            {host(1, "lane-0")}
            {host(269, "lane-1")}
            <path class="wire" d="M115 45v58M139 119h142M383 103V48m-5 6 5-7 5 7" />
            <text class="faint" x="210" y="110">{"network"}</text>
        </svg>
    }
}
