# shellcheck shell=bash
# Finds and installs the programs that tests need. What Debian does not provide goes into the user's cache.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/numastash/tools
export PATH=$PATH:$tools/bin

fail() { echo "$0: $*" >&2; exit 1; }

# Debian keeps some servers off a user's PATH.
find_program() { PATH=$PATH:/usr/sbin:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1) command -v "$1"; }

locate() { find_program "$1" || fail "$1 is not installed: .ci/services --install does that"; }

has() { for program; do find_program "$program" >/dev/null || return; done; }

conda_install() {
  local verb=create
  [ ! -d "$tools/conda-meta" ] || verb=install
  micromamba "$verb" -y -q -p "$tools" -c conda-forge "$@"
}

apt_install() {
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  [ -n "${apt_updated:-}" ] || "${root[@]}" apt-get update -qq
  apt_updated=yes
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
