#!/usr/bin/env bash
# Trunk's last step. It names the release after its contents, and moves the scripts and styles to a folder of
# that name, so that no cache can serve parts of two releases.
set -euo pipefail

# Later ones override earlier ones.
sheets=(base site workbench code pictures rings mads subnet cluster sandbox hosts partitions embed)
styles=$(cd "$(dirname "${BASH_SOURCE[0]}")/../static/styles" && pwd)
cd "${TRUNK_STAGING_DIR:?Trunk runs this}"

hasher=(sha256sum)
command -v sha256sum >/dev/null || hasher=(shasum -a 256)

hashes() { find . -type f ! -name offline-worker.js | LC_ALL=C sort | tr '\n' '\0' | xargs -0 "${hasher[@]}"; }

# rewrite FILE SED_ARGUMENT...
rewrite() { sed "${@:2}" "$1" >"$1.new" && mv "$1.new" "$1"; }

for sheet in "${sheets[@]}"; do cat "$styles/$sheet.css"; done >app/lab.css
# Docs generators drop Markdown files, or turn them into pages.
for story in lessons/*/lesson.md; do
    [ ! -e "$story" ] || mv "$story" "${story%.md}.txt"
done
id=$(hashes | "${hasher[@]}" | cut -c1-12)
wasm=$(echo ./*_bg.wasm)

rewrite app/release.js -e "s/@ID@/$id/" -e "s,@BUNDLE@,$(basename "$wasm" _bg.wasm),"
mv app "app-$id"
for page in index.html embed.html; do rewrite "$page" "s,\"app/,\"app-$id/,"; done
printf '{ "id": "%s" }\n' "$id" >release.json
files=$(hashes | sed -E 's,^([0-9a-f]+) [ *]\./(.*),"\2": "\1"\,,' | tr -d '\n')
{
    printf 'const RELEASE = { id: "%s", files: { %s } };\n' "$id" "$files"
    sed '/^const RELEASE = /d' offline-worker.js
} >offline-worker.js.new
mv offline-worker.js.new offline-worker.js
