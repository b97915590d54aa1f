//! The front page.

use engine::Preview;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::fetch::{self, Failure};
use super::store::Store;
use super::{header, retry_button};
use crate::markdown::sentence;
use crate::model::course::Saved;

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
    let catalogue = use_state(|| None);
    use_effect_with((), {
        let catalogue = catalogue.setter();
        move |()| spawn_local(async move { catalogue.set(Some(fetch::catalogue().await)) })
    });
    let lessons = match &*catalogue {
        None => html! { <p class="muted">{"Loading the lessons…"}</p> },
        Some(Err(failure)) => failed("The lessons did not load", failure),
        Some(Ok(lessons)) => {
            let entry = |(id, preview): &(String, Result<Preview, Failure>)| match preview {
                Ok(preview) => card(id, preview),
                Err(failure) => failed(&format!("The lesson {id} did not load"), failure),
            };
            lessons.iter().map(entry).collect()
        }
    };
    html! {
        <>
            {header(None)}
            <main class="home">
                <section class="hero">
                    <div>
                        <h1>{"Learn RDMA by breaking and fixing it"}</h1>
                        <p>
                            {"RDMA Lab replays real bugs from InfiniBand's history on a simulated stack in \
                              this tab. The C on screen is the code that runs. You need no adapter and no \
                              account."}
                        </p>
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
                <h2 class="eyebrow">{"Pick a lesson"}</h2>
                <div class="cards">{lessons}</div>
                <h2 class="eyebrow">{"Or run your own"}</h2>
                <a class="invitation" href="#/sandbox">
                    <div>
                        <h3>{"The sandbox"}</h3>
                        <p>
                            {"Run a verbs program on two simulated hosts. Watch its queues and packets, drop \
                              one, and see what the adapters do about it. Start from an example, or paste \
                              your own."}
                        </p>
                    </div>
                    <span class="button primary">{"Open"}<span aria-hidden="true">{"→"}</span></span>
                </a>
                <a class="invitation" href="#/fabric">
                    <div>
                        <h3>{"Your fabric"}</h3>
                        <p>
                            {"Paste what ibnetdiscover prints, and OpenSM's partitions.conf. See the routed \
                              subnet, each port's P_Keys, and who can talk to whom."}
                        </p>
                    </div>
                    <span class="button primary">{"Open"}<span aria-hidden="true">{"→"}</span></span>
                </a>
                <h2 class="eyebrow">{"How a lesson goes"}</h2>
                <ol class="method">
                    for (title, text) in METHOD { <li><h3>{title}</h3><p>{text}</p></li> }
                </ol>
            </main>
        </>
    }
}

fn card(id: &str, preview: &Preview) -> Html {
    let work = Store::<Saved>::open(&format!("lesson/{id}")).work;
    let started = work.act_count > 0;
    let verb = match started {
        false => "Start",
        true if work.acts_done < work.act_count => "Continue",
        true => "Revisit",
    };
    html! {
        <a class="card" href={format!("#/lesson/{id}")}>
            <span class="eyebrow">{format!("{} · {}", preview.topic, preview.origin)}</span>
            <h3>{&preview.title}</h3>
            <p>{sentence(&preview.summary)}</p>
            <span class="row">
                <span class="button primary">{verb}<span aria-hidden="true">{"→"}</span></span>
                <span class="muted">{format!("{} min", preview.minutes)}</span>
                if started {
                    <span class="muted done">
                        <progress aria-hidden="true" max={work.act_count.to_string()}
                            value={work.acts_done.to_string()} />
                        {format!("{} of {} acts", work.acts_done, work.act_count)}
                    </span>
                }
            </span>
        </a>
    }
}

fn failed(title: &str, failure: &Failure) -> Html {
    html! {
        <div class="card" role="alert">
            <h3>{title}</h3>
            <p>{sentence(&failure.reason())}</p>
            <span class="row">{retry_button()}</span>
        </div>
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
