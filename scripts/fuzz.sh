#!/usr/bin/env bash
# usage: scripts/fuzz.sh [TARGET|all] [SECONDS]
# Fuzzes one target, or each in turn. The build, the corpus and any failing input stay in target/fuzz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

wanted=${1:-all} seconds=${2:-60} folder=$PWD/target/fuzz

misuse() {
    printf 'fuzz: %s\n' "$1" >&2
    exit 2
}

[[ $seconds =~ ^[1-9][0-9]*$ ]] || misuse "\"$seconds\" is not a number of seconds"

# With no unsafe code a sanitizer has nothing to find, and without one stable Rust will do.
# Tracing comparisons would mostly slow the interpreter down.
CARGO_BUILD_BUILD_DIR=$folder cargo fuzz build --dev --sanitizer none --no-trace-compares \
    --features libfuzzer --target-dir "$folder" fuzzer
fuzzer=$folder/$(rustc --print host-tuple)/debug/fuzzer

mapfile -t targets < <(FUZZ_TARGET='' "$fuzzer")
if [ "$wanted" != all ]; then
    [[ " ${targets[*]} " == *" $wanted "* ]] || misuse "there is no target \"$wanted\"; there are: ${targets[*]}"
    targets=("$wanted")
fi

for target in "${targets[@]}"; do
    corpus=$folder/corpus/$target log=$folder/$target.log
    mkdir -p "$corpus"
    if ! FUZZ_TARGET=$target FUZZ_CORPUS=$corpus "$fuzzer" "$corpus" -max_total_time="$seconds" -timeout=20 \
        -rss_limit_mb=2048 -max_len=32768 -artifact_prefix="$folder/$target-" 2>"$log"; then
        tail -n 40 "$log" >&2
        printf 'fuzz: to try that input again: FUZZ_TARGET=%s %s FILE\n' "$target" "$fuzzer" >&2
        exit 1
    fi
    printf '%s: %s\n' "$target" "$(tail -n 1 "$log")"
done
