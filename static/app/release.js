// scripts/stamp.sh fills these in.

export const id = "@ID@";
export const root = new URL("..", import.meta.url).href;
/** The address of the wasm and its bindings, without their endings. */
export const bundle = `${root}@BUNDLE@`;
