// The C that is written inside an element.

/** Unescaped, `#include <infiniband/verbs.h>` is a tag with an attribute. This writes it out again.
 * @param {string} before @param {Node} node @returns {string} */
function append(before, node) {
  if (node instanceof Text) return before + node.data;
  if (!(node instanceof Element)) return before;
  if (/#\s*include\s*$/.test(before) && node.textContent?.[0] !== "<" && node.textContent?.[0] !== '"') {
    before += `<${[node.localName, ...node.getAttributeNames()].join("/")}>`;
  }
  return [...node.childNodes].reduce(append, before);
}

/** @param {Element} element @returns {string} */
export function inlineCode(element) {
  const holder = element.querySelector("script") ?? element.querySelector("pre code") ?? element.querySelector("pre") ?? element;
  const lines = [...holder.childNodes].reduce(append, "").replace(/^\s*\n/, "").trimEnd().split("\n");
  const indentation = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return `${lines.map((line) => line.slice(indentation)).join("\n")}\n`;
}
