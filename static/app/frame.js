// embed.html: one <rdma-lab>, whose attributes are the page's parameters.

import { root } from "./release.js";

/** A link can name any attribute, so only those of the element are copied. */
const names = await import(`${root}embed.js`).then(
  () => /** @type {{ observedAttributes: string[] }} */ (/** @type {unknown} */ (customElements.get("rdma-lab"))).observedAttributes,
);

function show() {
  const parameters = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  const lab = document.createElement("rdma-lab");
  for (const [name, value] of parameters) if (names.includes(name)) lab.setAttribute(name, value);
  document.querySelector("main")?.replaceChildren(lab);
}

document.body.style.margin = "0";
addEventListener("hashchange", show);
show();
