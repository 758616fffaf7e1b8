#!/usr/bin/env bash
# Puts the pinned dependencies in a folder of their own, and outputs it and the Python that it is for.
set -euo pipefail
cd "$(dirname "$0")/.."

give_up() {
    echo "::error title=shipledger could not start::$1"
    exit 2
}

# Prints the folder's name, or fails if this Python will not do.
identify='
import hashlib, importlib.util, pathlib, sys, sysconfig
assert sys.version_info >= (3, 11) and importlib.util.find_spec("pip")
build = f"{sys.version} {sysconfig.get_platform()}".encode()
print(hashlib.sha256(build + pathlib.Path("requirements/runtime.txt").read_bytes()).hexdigest()[:16])
'

candidates() {
    type -ap python3 python || true
    printf '%s\n' "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/{bin/python3,python.exe}
}

name=
while read -r python; do
    # The job's virtual environment may load code from the workspace as it starts.
    [[ -e "${python%/*}/../pyvenv.cfg" ]] && continue
    name=$("$python" -I -c "$identify" 2>/dev/null </dev/null) && break
done < <(candidates)
[[ -n "$name" ]] || give_up "No Python 3.11 or later with pip was found. Put actions/setup-python before this step."

cache="${RUNNER_TOOL_CACHE:-}/shipledger"
[[ -n "${RUNNER_TOOL_CACHE:-}" ]] && mkdir -p "$cache" 2>/dev/null && [[ -w "$cache" ]] || cache=$RUNNER_TEMP
packages="$cache/${name%$'\r'}"

# pip fetches uv, and uv the rest: sooner done than pip alone, which spends seconds reading indexes.
install_into() {
    local pinned=(--quiet --require-hashes --only-binary :all: --no-deps --no-cache-dir) index
    local pip=("$python" -I -m pip --disable-pip-version-check --no-input)
    export PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore
    unset "${!UV_@}" # The job's settings are for the job's project.

    "${pip[@]}" config get global.index-url >"$1/index" 2>/dev/null &
    "${pip[@]}" install "${pinned[@]}" --no-user -r requirements/installer.txt --target "$1/uv" || return
    wait
    index=${PIP_INDEX_URL:-$(tr -d '\r' <"$1/index")}
    [[ -z "$index" ]] || export UV_DEFAULT_INDEX=$index
    "$1/uv/bin/uv" pip install "${pinned[@]}" --no-config --system-certs --python "$python" \
        -r requirements/runtime.txt --target "$1/packages"
}

if [[ ! -d "$packages" ]]; then
    # Renamed when whole, so that a cancelled job leaves no half install for the next one.
    scratch=$(mktemp -d "$packages.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    install_into "$scratch" ||
        give_up "The dependencies could not be installed: see above. To use a mirror of PyPI, set PIP_INDEX_URL."
    [[ -d "$packages" ]] || mv "$scratch/packages" "$packages"
fi

printf 'python=%s\npackages=%s\n' "$python" "$packages" >>"$GITHUB_OUTPUT"
