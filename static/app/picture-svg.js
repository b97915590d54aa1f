// @ts-check
// Turns a picture on the page into an SVG file of plain shapes and text. The browser has laid the picture out, so
// this only measures it. Slide tools know no style sheets, foreignObject or modern colours, so none are used.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box In the viewport's pixels. */
/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {{order: number, draw: () => string}} Layer Something positioned, which lies over its siblings. */

const MARGIN = 8;
const SIDES = ["top", "right", "bottom", "left"];
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/**
 * @param {Element} element A displayed element, which may be scrolled or inside a shadow root.
 * @returns {string} All of it, including what is scrolled out of view, in the page's present theme.
 */
export function pictureToSvg(element) {
  if (element.getClientRects().length === 0) throw new Error("the picture is not displayed, so it cannot be measured");
  for (const animation of element.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  const rollUp = unroll(element);
  try {
    const frame = element.getBoundingClientRect();
    const [x, y] = [frame.left - MARGIN, frame.top - MARGIN];
    const width = Math.ceil(Math.max(frame.width, element.scrollWidth)) + 2 * MARGIN;
    const height = Math.ceil(usedHeight(element)) + 2 * MARGIN;
    const name = element.getAttribute("aria-label") ?? element.querySelector("h2")?.textContent ?? "RDMA Lab";
    const drawing = tag("g", { transform: `translate(${round(-x)} ${round(-y)})` }, `\n${stack(element, EVERYWHERE)}`);
    const paper = tag("rect", { width, height, ...paint("fill", backdrop(element)) });
    const size = { width, height, viewBox: `0 0 ${width} ${height}` };
    const root = { xmlns: "http://www.w3.org/2000/svg", ...size, "xml:space": "preserve", role: "img" };
    return tag("svg", root, `\n${tag("title", {}, escaped(name))}${paper}${drawing}`);
  } finally {
    rollUp();
  }
}

/** A panel may be taller than what it holds. @param {Element} element */
function usedHeight(element) {
  const [frame, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  const isPainted = channels(style.backgroundColor)[3] > 0 || pixels(style.borderBottomWidth) > 0;
  const contents = new Range();
  contents.selectNodeContents(element);
  const used = contents.getBoundingClientRect().bottom - frame.top + pixels(style.paddingBottom);
  return isPainted || element instanceof SVGElement || used <= 0 ? frame.height : used;
}

/**
 * Lets everything that scrolls take its whole height. It is undone before the page is next painted.
 * @param {Element} root
 * @returns {() => void} What undoes it.
 */
function unroll(root) {
  /** @type {Set<HTMLElement>} */
  const growing = new Set();
  for (const inner of [root, ...root.querySelectorAll(":not(textarea)")]) {
    const overflows = inner.scrollHeight > inner.clientHeight + 1 || inner.scrollWidth > inner.clientWidth + 1;
    if (!overflows || !/auto|scroll/.test(getComputedStyle(inner).overflow)) continue;
    for (let /** @type {Element | null} */ at = inner; at && root.contains(at); at = at.parentElement) {
      if (at instanceof HTMLElement) growing.add(at);
    }
  }
  const saved = [...growing].map((box) => {
    const { scrollLeft, scrollTop, clientWidth, style } = box;
    const width = `${clientWidth + 2 * box.clientLeft}px`;
    return { box, scrollLeft, scrollTop, width, cssText: box.hasAttribute("style") ? style.cssText : null };
  });
  for (const { box, width } of saved) {
    Object.assign(box.style, { width, height: "auto", maxHeight: "none", flex: "none", overflow: "visible" });
  }
  return () => {
    for (const { box, cssText } of saved) {
      box.style.cssText = cssText ?? "";
      if (cssText === null && box.getAttribute("style") === "") box.removeAttribute("style");
    }
    for (const { box, scrollLeft, scrollTop } of saved) {
      box.scrollTo({ left: scrollLeft, top: scrollTop, behavior: "instant" });
    }
  };
}

// Walking the page

/** An element, and then its positioned descendants in their order. @param {Element} element @param {Box} clip */
function stack(element, clip) {
  /** @type {Layer[]} */
  const layers = [];
  const flow = drawElement(element, clip, layers);
  return flow + layers.sort((a, b) => a.order - b.order).reduce((svg, layer) => svg + layer.draw(), "");
}

/** @param {Element} element @param {Box} clip @param {Layer[]} layers @returns {string} */
function drawElement(element, clip, layers) {
  const style = getComputedStyle(element);
  const isShown = style.display === "contents" || element.checkVisibility();
  if (!isShown || style.visibility !== "visible" || style.clipPath === "inset(50%)") return "";
  if (element instanceof SVGElement) return drawVector(element, style);
  const frame = element.getBoundingClientRect();
  const inside = style.overflow === "visible" ? clip : overlap(clip, frame);
  let svg = [...element.getClientRects()].map((box) => drawBox(overlap(box, clip), style)).join("");
  if (element.matches("input, select, textarea")) return svg + drawControl(element, frame, style);
  svg += drawPseudo(element, "::before", layers);
  for (const child of element.childNodes) {
    if (child instanceof Text) svg += drawTextNode(child, style, inside);
    if (!(child instanceof Element)) continue;
    const { position, zIndex } = getComputedStyle(child);
    if (position === "static") svg += drawElement(child, inside, layers);
    else layers.push({ order: Number(zIndex) || 0, draw: () => stack(child, inside) });
  }
  svg += drawPseudo(element, "::after", layers);
  if (!element.matches(":focus-visible")) svg += drawOutline(frame, style);
  return style.opacity === "1" ? svg : tag("g", { opacity: style.opacity }, svg);
}

/**
 * A pseudo-element cannot be measured. Its style says where a positioned one is, and a text before is in line.
 * @param {Element} element @param {string} which @param {Layer[]} layers
 */
function drawPseudo(element, which, layers) {
  const style = getComputedStyle(element, which);
  const text = /^"((?:[^"\\]|\\.)*)"/.exec(style.content)?.[1].replace(/\\(.)/g, "$1");
  if (text === undefined || style.display === "none") return "";
  const { width } = measure(text, style);
  if (style.position === "absolute") {
    const isAnchor = getComputedStyle(element).position !== "static" || !(element instanceof HTMLElement);
    const anchor = isAnchor ? element : (element.offsetParent ?? element);
    const frame = anchor.getBoundingClientRect();
    const left = frame.left + anchor.clientLeft + pixels(style.left);
    const top = frame.top + anchor.clientTop + pixels(style.top);
    const box = { left, top, right: left + pixels(style.width), bottom: top + pixels(style.height) };
    const draw = () => drawBox(box, style) + drawText(text, { ...box, right: left + width }, style);
    layers.push({ order: Number(style.zIndex) || 0, draw });
    return "";
  }
  const contents = new Range();
  contents.selectNodeContents(element);
  const pieces = [...contents.getClientRects()].filter((piece) => piece.width > 1 && piece.height > 1);
  const piece = pieces.at(which === "::before" ? 0 : -1);
  if (!piece) return "";
  const left = which === "::before" ? piece.left - width : piece.right;
  return drawText(text, { left, right: left + width, top: piece.top, bottom: piece.bottom }, style);
}

/** @param {Element} control @param {Box} frame @param {CSSStyleDeclaration} style */
function drawControl(control, frame, style) {
  let text = control instanceof HTMLSelectElement ? (control.selectedOptions[0]?.label ?? "") : "";
  if (control instanceof HTMLTextAreaElement) text = control.value.split("\n", 1)[0];
  if (control instanceof HTMLInputElement) {
    text = /checkbox|radio/.test(control.type) ? (control.checked ? "☑" : "☐") : control.value || control.placeholder;
  }
  const start = frame.left + control.clientLeft + pixels(style.paddingLeft);
  const room = frame.right - start - pixels(style.paddingRight);
  const kept = [...text].slice(0, 200);
  while (kept.length > 1 && measure(kept.join(""), style).width > room + 1) kept.splice(-2, 2, "…");
  const { width } = measure(kept.join(""), style);
  const left = start + (style.textAlign === "center" ? (room - width) / 2 : 0);
  return drawText(kept.join(""), { left, right: left + width, top: frame.top, bottom: frame.bottom }, style);
}

// Boxes

/** @param {Box} box @param {CSSStyleDeclaration} style */
function drawBox(box, style) {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (width <= 0 || height <= 0) return "";
  const fill = paint("fill", style.backgroundColor);
  const polygon = /^polygon\((.*)\)$/.exec(style.clipPath)?.[1];
  if (polygon) {
    const corners = polygon.split(", ").map((corner) => {
      const [x, y] = corner.split(" ").map((length, axis) => pixels(length, axis ? height : width));
      return style.rotate === "180deg" ? [box.right - x, box.bottom - y] : [box.left + x, box.top + y];
    });
    return tag("path", { d: `${through(corners)}z`, ...fill });
  }
  const radius = Math.min(pixels(style.borderTopLeftRadius, width), width / 2, height / 2);
  const background = fill.fill === "none" ? "" : rectangle(box, 0, radius, fill);
  return background + drawRule(box, style) + drawShadows(box, radius, style) + drawBorder(box, radius, style);
}

/** A gradient of one colour, centred, is how the style sheets draw a rule. @param {Box} box @param {CSSStyleDeclaration} style */
function drawRule(box, style) {
  const colour = /^linear-gradient\((\w+\([^)]*\))/.exec(style.backgroundImage)?.[1];
  if (!colour) return "";
  const [across, down = "100%"] = style.backgroundSize.replaceAll("auto", "100%").split(" ");
  const [width, height] = [pixels(across, box.right - box.left), pixels(down, box.bottom - box.top)];
  const [x, y] = [(box.left + box.right - width) / 2, (box.top + box.bottom - height) / 2];
  return tag("rect", { x, y, width, height, ...paint("fill", colour) });
}

/** Only sharp shadows, which serve as rings and bars. @param {Box} box @param {number} radius @param {CSSStyleDeclaration} style */
function drawShadows(box, radius, style) {
  const shadows = style.boxShadow.matchAll(/(\w+\([^)]*\)) (\S+)px (\S+)px 0px (\S+?)px( inset)?/g);
  return [...shadows].reduce((svg, [, colour, across, down, size, inset]) => {
    const [x, y, spread] = [across, down, size].map(Number);
    const { left, top, right, bottom } = box;
    if (spread > 0) return svg + rectangle(box, (inset ? -spread : spread) / 2, radius, pen(colour, spread, "solid"));
    const bar = { left, top, right, bottom };
    if (x !== 0) Object.assign(bar, x > 0 ? { right: left + x } : { left: right + x });
    else Object.assign(bar, y > 0 ? { bottom: top + y } : { top: bottom + y });
    return inset ? svg + rectangle(bar, 0, 0, paint("fill", colour)) : svg;
  }, "");
}

/** @param {Box} box @param {number} radius @param {CSSStyleDeclaration} style */
function drawBorder(box, radius, style) {
  const sides = SIDES.map((side) => {
    const [width, line, colour] = ["width", "style", "color"].map((it) => style.getPropertyValue(`border-${side}-${it}`));
    return { width: pixels(width), line, colour };
  });
  const isSeen = (/** @type {typeof sides[0]} */ side) => side.width > 0 && paint("fill", side.colour).fill !== "none";
  const [first] = sides;
  if (sides.every((side) => JSON.stringify(side) === JSON.stringify(first))) {
    return isSeen(first) ? rectangle(box, -first.width / 2, radius, pen(first.colour, first.width, first.line)) : "";
  }
  /** The four corners, a share of the way in through the border. @param {number} share */
  const corners = (share) => {
    const [top, right, bottom, left] = sides.map((side) => side.width * share);
    const [x1, y1, x2, y2] = [box.left + left, box.top + top, box.right - right, box.bottom - bottom];
    return [[x1, y1], [x2, y1], [x2, y2], [x1, y2], [x1, y1]];
  };
  return sides.reduce((svg, side, index) => {
    const edge = (/** @type {number} */ share) => corners(share).slice(index, index + 2);
    if (!isSeen(side)) return svg;
    if (side.line !== "solid") return svg + tag("path", { d: through(edge(0.5)), ...pen(side.colour, side.width, side.line) });
    return svg + tag("path", { d: `${through([...edge(0), ...edge(1).reverse()])}z`, ...paint("fill", side.colour) });
  }, "");
}

/** @param {Box} box @param {CSSStyleDeclaration} style */
function drawOutline(box, style) {
  if (style.outlineStyle === "none") return "";
  const width = pixels(style.outlineWidth);
  const line = pen(style.outlineColor, width, style.outlineStyle);
  return rectangle(box, pixels(style.outlineOffset) + width / 2, pixels(style.borderTopLeftRadius), line);
}

/** @param {Box} box @param {number} grown @param {number} radius @param {Attributes} looks */
function rectangle({ left, top, right, bottom }, grown, radius, looks) {
  const [width, height] = [right - left, bottom - top].map((length) => Math.max(0, length + 2 * grown));
  const rx = radius > 0 ? Math.max(0, radius + grown) : undefined;
  return tag("rect", { x: left - grown, y: top - grown, width, height, rx, ...looks });
}

/** @param {Box} one @param {Box} other @returns {Box} */
function overlap(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  return { left, top, right: Math.min(one.right, other.right), bottom: Math.min(one.bottom, other.bottom) };
}

// Text

/** One text for each line of a node, without what is clipped. @param {Text} node @param {CSSStyleDeclaration} style @param {Box} clip */
function drawTextNode(node, style, clip) {
  /** @type {{text: string, box: Box}[]} */
  const lines = [];
  const isVertical = style.writingMode.startsWith("vertical");
  const range = new Range();
  /** @param {string} text @param {number} start */
  const add = (text, start) => {
    range.setStart(node, start);
    range.setEnd(node, start + text.length);
    const boxes = [...range.getClientRects()].filter((box) => box.width > 0);
    if (boxes.length === 0) return;
    const { left, top, right, bottom } = boxes[0];
    const middle = (top + bottom) / 2;
    const fits = left >= clip.left - 1 && right <= clip.right + 1 && middle >= clip.top && middle <= clip.bottom;
    if ((boxes.length > 1 || !fits) && [...text].length > 1) {
      for (const { 0: character, index } of text.matchAll(/./gsu)) add(character, start + index);
      return;
    }
    const line = lines.at(-1);
    const continues = line && Math.abs(isVertical ? line.box.left - left : line.box.top - top) < 2;
    const shown = style.whiteSpace.startsWith("pre") ? text : text.replace(/\s+/, " ");
    if (fits && continues) Object.assign(line, { text: line.text + shown, box: { ...line.box, right, bottom } });
    else if (fits && text.trim()) lines.push({ text: shown, box: { left, top, right, bottom } });
    else if (!fits && continues && text.trim()) line.text = line.text.replace(/.$/u, "…");
  };
  for (const word of node.data.matchAll(/\S+|[^\S\n]+/g)) add(word[0], word.index);
  return lines.map(({ text, box }) => drawText(text, box, style)).join("");
}

/** @param {string} text @param {Box} box @param {CSSStyleDeclaration} style */
function drawText(text, box, style) {
  if (!text.trim()) return "";
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = measure(text, style);
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  const turn = style.rotate === "180deg" ? -90 : 90;
  const isVertical = style.writingMode.startsWith("vertical");
  // A viewer may lack the font, and then the text should grow away from the edge that it is aligned with.
  const anchor = isVertical || style.textAlign === "center" ? "middle" : style.textAlign === "right" ? "end" : undefined;
  const attributes = {
    x: anchor === "middle" ? x : anchor === "end" ? box.right : box.left,
    y: y + (ascent - descent) / 2,
    "text-anchor": anchor,
    transform: isVertical ? `rotate(${turn} ${round(x)} ${round(y)})` : undefined,
    ...font(style),
    ...paint("fill", style.color),
  };
  return tag("text", attributes, escaped(style.textTransform === "uppercase" ? text.toUpperCase() : text));
}

/** @param {CSSStyleDeclaration} style @returns {Attributes} */
function font(style) {
  return {
    "font-family": style.fontFamily.replaceAll('"', "'"),
    "font-size": pixels(style.fontSize),
    "font-weight": Number(style.fontWeight) >= 550 ? "bold" : undefined,
    "font-style": style.fontStyle === "normal" ? undefined : "italic",
    "letter-spacing": pixels(style.letterSpacing) || undefined,
    "text-decoration": style.textDecorationLine === "line-through" ? "line-through" : undefined,
  };
}

/** @param {string} text @param {CSSStyleDeclaration} style */
function measure(text, style) {
  const context = scratch();
  context.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  return context.measureText(text);
}

// Inline SVG

/** @param {SVGElement} element @param {CSSStyleDeclaration} style @returns {string} */
function drawVector(element, style) {
  if (!(element instanceof SVGGraphicsElement) || style.display === "none" || style.visibility !== "visible") return "";
  const opacity = style.opacity === "1" ? undefined : style.opacity;
  if (!(element instanceof SVGGeometryElement || element instanceof SVGTextElement)) {
    const children = [...element.children].filter((child) => child instanceof SVGElement);
    return tag("g", { opacity }, children.map((child) => drawVector(child, getComputedStyle(child))).join(""));
  }
  const { a, b, c, d, e, f } = element.getScreenCTM() ?? new DOMMatrix();
  const matrix = (/** @type {number[]} */ ...linear) => `matrix(${[...linear, e, f].map((it) => +it.toFixed(4)).join(" ")})`;
  const looks = {
    transform: matrix(a, b, c, d),
    opacity,
    ...paint("fill", style.fill, Number(style.fillOpacity)),
    ...paint("stroke", style.stroke, Number(style.strokeOpacity)),
    "stroke-width": pixels(style.strokeWidth),
    "stroke-dasharray": style.strokeDasharray === "none" ? undefined : style.strokeDasharray.replaceAll("px", ""),
    "stroke-linecap": style.strokeLinecap,
    "stroke-linejoin": style.strokeLinejoin,
  };
  const { x, y, width, height } = element.getBBox();
  if (element instanceof SVGTextElement) {
    const text = [...element.childNodes].map((node) => (node instanceof SVGTitleElement ? "" : node.textContent)).join("");
    if (element.getNumberOfChars() === 0) return "";
    const at = { x: x + width / 2, y: element.getStartPositionOfChar(0).y, "text-anchor": "middle" };
    return tag("text", { ...at, ...font(style), ...looks }, escaped(text));
  }
  if (element instanceof SVGRectElement) return tag("rect", { x, y, width, height, rx: pixels(style.getPropertyValue("rx")), ...looks });
  if (element instanceof SVGCircleElement || element instanceof SVGEllipseElement) {
    return tag("rect", { x, y, width, height, rx: width / 2, ry: height / 2, ...looks });
  }
  const path = pathOf(element);
  // Few viewers know `vector-effect`, so the path is stretched and its pen is not.
  const keepsPen = style.getPropertyValue("vector-effect") === "non-scaling-stroke" && b === 0 && c === 0;
  return tag("path", keepsPen ? { d: stretched(path, a, d), ...looks, transform: matrix(1, 0, 0, 1) } : { d: path, ...looks });
}

/** @param {SVGGeometryElement} shape */
function pathOf(shape) {
  if (shape instanceof SVGLineElement) {
    return through([[shape.x1, shape.y1], [shape.x2, shape.y2]].map((end) => end.map((length) => length.baseVal.value)));
  }
  const points = shape.getAttribute("points");
  return points ? `M${points}${shape instanceof SVGPolygonElement ? "z" : ""}` : (shape.getAttribute("d") ?? "");
}

/** @param {string} path @param {number} across @param {number} down */
function stretched(path, across, down) {
  /** @type {Record<string, number[]>} */
  const factors = { h: [across], v: [down], a: [across, down, 1, 1, 1, across, down] };
  return path.replace(/([a-df-z])([^a-df-z]*)/gi, (_, /** @type {string} */ command, /** @type {string} */ rest) => {
    const scale = factors[command.toLowerCase()] ?? [across, down];
    const numbers = rest.match(/-?(\d+\.?\d*|\.\d+)(e-?\d+)?/gi) ?? [];
    return command + numbers.map((number, index) => round(Number(number) * scale[index % scale.length])).join(" ");
  });
}

// Colours

/** @type {CanvasRenderingContext2D | null} */
let canvas = null;

function scratch() {
  canvas ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!canvas) throw new Error("this browser has no canvas to measure text with");
  return canvas;
}

/** Red, green and blue to 255, and opacity to 1. @param {string} colour As computed, in any colour space. */
function channels(colour) {
  const numbers = colour.match(/-?[\d.]+(e-?\d+)?/g)?.map(Number) ?? [];
  if (colour.startsWith("rgb")) return [...numbers, 1];
  if (colour.startsWith("color(srgb ")) return [...numbers.map((share, index) => (index < 3 ? share * 255 : share)), 1];
  const context = scratch();
  context.clearRect(0, 0, 1, 1);
  // What is not a colour, such as `none`, leaves the first in place.
  context.fillStyle = "transparent";
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data].map((value, index) => (index < 3 ? value : value / 255));
}

/** @param {"fill" | "stroke"} use @param {string} colour @returns {Attributes} */
function paint(use, colour, opacity = 1) {
  const [red, green, blue, alpha] = channels(colour);
  if (alpha * opacity === 0) return { [use]: "none" };
  const hex = [red, green, blue].map((value) => Math.round(Math.min(Math.max(value, 0), 255)).toString(16).padStart(2, "0"));
  return { [use]: `#${hex.join("")}`, [`${use}-opacity`]: alpha * opacity < 1 ? alpha * opacity : undefined };
}

/** @param {string} colour @param {number} width @param {string} line @returns {Attributes} */
function pen(colour, width, line) {
  const dashes = line === "solid" ? undefined : `${width * (line === "dotted" ? 1 : 3)} ${width * 2}`;
  return { fill: "none", ...paint("stroke", colour), "stroke-width": width, "stroke-dasharray": dashes };
}

/** The colour that shows behind an element. @param {Element} element @returns {string} */
function backdrop(element) {
  const { backgroundColor } = getComputedStyle(element);
  if (channels(backgroundColor)[3] === 1) return backgroundColor;
  const parent = element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement;
  return parent ? backdrop(parent) : "rgb(255, 255, 255)";
}

// Writing

/** @param {string} length @param {number} whole What a percentage is of. */
function pixels(length, whole = 0) {
  return (parseFloat(length) || 0) * (length.endsWith("%") ? whole / 100 : 1);
}

/** @param {number} number */
function round(number) {
  return Math.round(number * 100) / 100;
}

/** @param {number[][]} points */
function through(points) {
  return `M${points.map((point) => point.map(round).join(" ")).join("L")}`;
}

/** XML forbids most control characters, and halves of a surrogate pair. @param {string} text */
function escaped(text) {
  const legal = text.replace(/\s/g, " ").replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  return legal.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {string} name @param {Attributes} attributes @param {string} contents Markup. */
function tag(name, attributes, contents = "") {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? "" : ` ${key}="${typeof value === "number" ? round(value) : escaped(value)}"`,
  );
  return `<${name}${written.join("")}${contents ? `>${contents}</${name}>` : "/>"}\n`;
}
