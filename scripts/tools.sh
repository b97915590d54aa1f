# shellcheck shell=bash
# The tools that ./dev needs. Each need_ function uses what is there, and otherwise installs it.

: "${cache:?source install.sh first}"

wasm_target=wasm32-unknown-unknown
oldest_rust=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' Cargo.toml)
# conda-forge has no wasm32 library for the oldest supported compiler.
installed_rust=1.96.0
installed_trunk=0.21.14
oldest_trunk=21
oldest_wasm_opt=121
oldest_node=20

# at_least NUMBER PATTERN COMMAND...: whether the number that PATTERN captures in COMMAND's output is that high.
at_least() {
    local output
    output=$("${@:3}" 2>/dev/null) && [[ $output =~ $2 ]] && [ "${BASH_REMATCH[1]}" -ge "$1" ]
}

rust_is_recent() { have cargo && at_least "$oldest_rust" 'rustc 1\.([0-9]+)' rustc --version; }

rust_has_wasm() {
    rust_is_recent && compgen -G "$(rustc --print target-libdir --target "$wasm_target")/libstd-*" >/dev/null
}

node_is_recent() { have npm && at_least "$oldest_node" 'v([0-9]+)' node --version; }

trunk_is_recent() { at_least "$oldest_trunk" 'trunk 0\.([0-9]+)' trunk --version; }

wasm_opt_is_recent() { at_least "$oldest_wasm_opt" 'version ([0-9]+)' wasm-opt --version; }

need_program() { have "$1" || system_install "$1" "$1" "$1"; }

# conda-forge has no Wireshark, so this needs apt.
need_tshark() {
    have tshark && return
    can_use_apt || die "tshark is missing. Install Wireshark's command line (on Debian: apt install tshark)."
    apt_install tshark
}

need_gcc() { have gcc || system_install gcc "gcc libc6-dev" gcc; }

# need_rust native|wasm. A compiler with the wasm32 target is preferred even for native work, so that
# all commands share one set of build products.
need_rust() {
    if rust_has_wasm || use_cached rust || { [ "$1" = native ] && rust_is_recent; }; then
        :
    elif have micromamba; then
        conda_install rust "rust=$installed_rust" "rust-std-$wasm_target=$installed_rust" trunk binaryen
    elif have rustup; then
        rustup_install "$1"
    else
        die "Rust 1.$oldest_rust or later is needed, with the $wasm_target target." \
            "Install rustup (https://rustup.rs) or micromamba, and run this again."
    fi
    # conda-forge's Rust brings its own linker.
    have cc || [ "$(command -v rustc)" = "$cache/rust/bin/rustc" ] || need_gcc
}

rustup_install() {
    if ! rust_is_recent; then
        say "installing Rust $installed_rust with rustup"
        rustup toolchain install "$installed_rust" --profile minimal --no-self-update ||
            die "rustup could not install Rust $installed_rust"
        export RUSTUP_TOOLCHAIN=$installed_rust
        rust_is_recent || die "$(command -v rustc) is too old, and comes before rustup's on PATH"
    fi
    if [ "$1" = wasm ] && ! rust_has_wasm; then
        say "installing the $wasm_target target with rustup; without access to its server, use micromamba instead"
        rustup target add "$wasm_target" || die "rustup could not add the $wasm_target target"
        rust_has_wasm || die "$(command -v rustc) has no $wasm_target target, and comes before rustup's on PATH"
    fi
}

need_rust_linters() {
    cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 && return
    have rustup || die "clippy and rustfmt are missing from this Rust installation"
    say "installing clippy and rustfmt with rustup"
    rustup component add clippy rustfmt || die "rustup could not add clippy and rustfmt"
}

# The tool must be exactly the version of the crate.
need_wasm_bindgen() {
    local version
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"$/\1/p;}' Cargo.lock)
    [ -n "$version" ] || die "Cargo.lock does not name wasm-bindgen"
    [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ] && return
    # Unoptimised, it builds much sooner and is quick enough.
    cargo_install "bindgen-$version" wasm-bindgen-cli --version "$version" --bin wasm-bindgen --debug
}

need_site_tools() {
    need_rust wasm
    if have micromamba && ! { trunk_is_recent && wasm_opt_is_recent; }; then
        conda_install trunk trunk binaryen
    elif ! trunk_is_recent; then
        cargo_install "trunk-$installed_trunk" trunk --version "$installed_trunk" --locked
    fi
    need_wasm_bindgen
    cargo fetch --locked
    # Without wasm-opt, Trunk stays online and downloads its own.
    if wasm_opt_is_recent; then
        export TRUNK_OFFLINE=true
    fi
}

# libFuzzer is built from its C++ source.
need_fuzzer() {
    need_rust native
    have c++ || system_install c++ g++ gxx
    have cargo-fuzz || cargo_install cargo-fuzz cargo-fuzz --locked --debug
}

has_verbs_header() { gcc -E -x c - <<<'#include <rdma/rdma_verbs.h>' >/dev/null 2>&1; }

# The tests compare the interpreter with gcc, and the lab's headers with the real libraries.
need_reference_compiler() {
    need_gcc
    has_verbs_header && return
    system_install libibverbs "libibverbs-dev librdmacm-dev libc6-dev" rdma-core
    if is_cached libibverbs; then
        local prefix=$cache/libibverbs
        export C_INCLUDE_PATH="$prefix/include" LIBRARY_PATH="$prefix/lib" LD_RUN_PATH="$prefix/lib"
    fi
    has_verbs_header || die "gcc cannot include <rdma/rdma_verbs.h>; the native tests need Linux, libibverbs and librdmacm"
}

# Debian's package starts a subnet manager on any real adapter, so its program is unpacked and not installed.
unpack_opensm() {
    apt_install libopensm-dev libwrap0 infiniband-diags
    mkdir -p "$1" && cd "$1" && apt-get -qq download opensm && dpkg --extract opensm_*.deb . && ln -s usr/sbin bin
}

# What the benchmarks run beside the lab. Without apt, the row of a missing one says so.
need_peers() {
    need_reference_compiler
    can_use_apt || return 0
    { have spin && have ibsim; } || apt_install spin ibsim-utils
    have opensm || [ -x /usr/sbin/opensm ] || install_cached opensm unpack_opensm "$cache/opensm"
}

need_node() {
    node_is_recent && return
    # conda-forge first: distributions often have an older one.
    if have micromamba || is_cached node; then
        conda_install node "nodejs>=$oldest_node"
    elif can_use_apt; then
        apt_install nodejs npm
    fi
    node_is_recent || die "Node.js $oldest_node or later is needed, with npm. Install it, or put micromamba on PATH."
}

need_node_modules() {
    need_node
    local installed=node_modules/.installed-lock.json
    cmp -s package-lock.json "$installed" && return
    say "installing the packages of package-lock.json in node_modules"
    npm ci --no-audit --no-fund
    cp package-lock.json "$installed"
}

find_chromium() {
    local name
    for name in chromium chromium-browser google-chrome; do
        command -v "$name" && return
    done
}

need_chromium() {
    if [ -n "${CHROMIUM:-}" ]; then
        CHROMIUM=$(command -v "$CHROMIUM") || die "CHROMIUM does not name a program"
    else
        if ! find_chromium >/dev/null && can_use_apt; then
            apt_install chromium fonts-dejavu-core
        fi
        CHROMIUM=$(find_chromium) || die "Chromium is missing. Install it, or set CHROMIUM to a Chrome or Chromium."
    fi
    export CHROMIUM
}

# The browser tests embed the lab in real documentation sites, and try it in a second browser.
need_docs_tools() {
    need_program mkdocs
    have mdbook || use_cached mdbook && return
    if have micromamba; then
        conda_install mdbook mdbook
    else
        cargo_install mdbook mdbook --locked --debug
    fi
}

need_firefox() {
    if [ -z "${FIREFOX:-}" ]; then
        have firefox-esr || have firefox || ! can_use_apt || apt_install firefox-esr
        FIREFOX=$(command -v firefox-esr || command -v firefox) || die "Firefox is missing. Install it, or set FIREFOX."
    fi
    export FIREFOX
}
