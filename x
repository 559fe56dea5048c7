#!/usr/bin/env bash
# Installs and builds what a command needs, all inside this folder, and then runs it.
#   ./x test     every lint and test
#   ./x WORDS…   target/release/finwake WORDS…, such as ./x run dkt
# It needs Rust, a C++ compiler and Python 3.11 or later.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv
python=$venv/bin/python
uv_version=0.14.0

# Adds one of pyproject.toml's dependency groups, unless it is there from the same lock file.
install() {
    cmp -s "$root/uv.lock" "$venv/$1.lock" && return
    [ -x "$python" ] || python3 -m venv "$venv"
    "$python" -m pip install --quiet --disable-pip-version-check "uv==$uv_version"
    "$venv/bin/uv" sync --project "$root" --python "$python" --frozen --inexact --only-group "$1"
    cp "$root/uv.lock" "$venv/$1.lock"
}

# libtorch is 4.5 GB with its CUDA libraries, so it waits until a learner is wanted.
install_torch() {
    install learn
    [ -e "$venv/torch" ] || (cd "$venv" && ln -sfn lib/python3*/site-packages/torch torch)
}

# Points Vulkan at a software driver, for this command alone.
use_software_gpu() {
    if [ ! -e "$venv/vulkan/driver.json" ]; then
        install vulkan
        "$python" "$root/scripts/install_vulkan.py" "$venv/vulkan"
    fi
    export VK_ADD_DRIVER_FILES=$venv/vulkan/driver.json
    export LD_LIBRARY_PATH=$venv/vulkan/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

install_chromium() {
    command -v chromium || command -v chromium-browser || command -v google-chrome && return
    command -v apt-get || { echo "./x test needs Chromium or Chrome on PATH" >&2; exit 1; }
    local apt=(apt-get -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends chromium
}

# Loading libtorch takes half a second, so `finwake` is built without it and hands the learners' work to
# `finwake-learn`. Selecting the whole workspace gives both the same dependencies, which then compile once.
build() { (cd "$root" && cargo build --locked --release --workspace --bin "$@"); }

# Standard output is kept for the command itself, so that --json stays clean.
install build >&2

if [ "${1-}" = test ]; then
    cd "$root"
    install test
    install_torch
    use_software_gpu
    install_chromium >/dev/null
    cargo fmt --all --check
    "$venv/bin/ruff" check
    "$venv/bin/ruff" format --check
    "$venv/bin/mypy"
    cargo clippy --locked --release --workspace --all-targets -- -D warnings
    cargo test --locked --release --workspace
    build finwake-learn
    build finwake --no-default-features
    scripts/check_install wheel
    "$venv/bin/uv" pip install --quiet --python "$python" --no-deps --reinstall target/wheels/finwake-*.whl
    exec "$venv/bin/pytest"
fi

case "${1-} ${2-}" in
    "reproduce dkt") [ ! -e "$venv/torch" ] || build finwake-learn >&2 ;;
    train* | eval* | reproduce*)
        install_torch >&2
        build finwake-learn >&2
        ;;
esac
case "$*" in *software-gpu*) use_software_gpu >&2 ;; esac
build finwake --no-default-features >&2
exec "$root/target/release/finwake" "$@"
