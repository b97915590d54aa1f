# shellcheck shell=bash
# The ways in which ./dev installs things: into a per-user cache, or with apt.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-lab

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
    say "$@"
    exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# is_cached NAME: whether the cache has a finished install called NAME.
is_cached() { [ -d "$cache/$1" ] && [ ! -e "$cache/$1.unfinished" ]; }

# use_cached NAME: puts that install first on PATH, if there is one.
use_cached() { is_cached "$1" && export PATH="$cache/$1/bin:$PATH"; }

# install_cached NAME COMMAND...: runs COMMAND to fill the folder NAME, unless it is full, and uses it.
# A conda environment cannot be built elsewhere and moved, so a marker stands beside it until it is whole.
install_cached() {
    local name=$1
    shift
    mkdir -p "$cache"
    (
        if have flock && ! flock --nonblock 9; then
            say "waiting for another ./dev to install $name"
            flock 9
        fi
        is_cached "$name" && exit
        say "installing $name in $cache: $*"
        touch "$cache/$name.unfinished" && rm -rf "${cache:?}/$name" && "$@" >&2 && rm "$cache/$name.unfinished"
    ) 9>"$cache/$name.lock" || die "could not install $name; run the command again to start afresh"
    use_cached "$name"
}

# conda_install NAME PACKAGE...
conda_install() {
    install_cached "$1" micromamba create -y -q -p "$cache/$1" -c conda-forge "${@:2}"
}

# cargo_install NAME ARGUMENT...
cargo_install() {
    install_cached "$1" cargo install --root "$cache/$1" "${@:2}"
}

can_use_apt() {
    have apt-get && { [ "$(id -u)" -eq 0 ] || { have sudo && { sudo -n true 2>/dev/null || [ -t 0 ]; }; }; }
}

# apt_install PACKAGE...
apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
    say "installing with apt: $*"
    # One broken source fails the update, though the others may have what is needed.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "$@" >&2 || die "apt could not install $*"
}

# system_install NAME 'DEBIAN PACKAGES' CONDA_PACKAGE: with apt where that is allowed, else from conda-forge.
system_install() {
    local debian
    read -ra debian <<<"$2"
    if use_cached "$1"; then
        return
    elif can_use_apt; then
        apt_install "${debian[@]}"
    elif have micromamba; then
        conda_install "$1" "$3"
    else
        die "$1 is missing. Install it (on Debian: apt install $2), or put micromamba on PATH."
    fi
}
