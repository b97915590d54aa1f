//! Opens the fabric page with what was stored.

use yew::prelude::*;

use super::frame::header;
use crate::model::fabric::Saved;
use crate::outside::store::use_storage;
use crate::workbench::FabricBench;

#[component]
pub(super) fn FabricPage() -> Html {
    let (restored, on_save, alert) = use_storage::<Saved>("fabric", false);
    html! { <>{header(Some("Fabric"))}<main class="fabric-page">{alert}<FabricBench {restored} {on_save} /></main></> }
}
