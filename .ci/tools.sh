# shellcheck shell=bash
# Finds and installs the programs that tests need. What Debian does not provide goes into the user's cache.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/numastash/tools
export PATH=$PATH:$tools/bin

fail() { echo "$0: $*" >&2; exit 1; }

# Debian keeps some servers off a user's PATH.
find_program() { PATH=$PATH:/usr/sbin:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1) command -v "$1"; }

locate() { find_program "$1" || fail "$1 is not installed: .ci/services --install does that"; }

has() { for program; do find_program "$program" >/dev/null || return; done; }

# unprivileged_in FOLDER... is for a server that refuses to run as root. If we are root, it gives the folders
# to nobody, and sets $unprivileged to the words that run a command as nobody.
unprivileged_in() {
  unprivileged=()
  [ "$(id -u)" = 0 ] || return 0
  chown -R nobody "$@"
  unprivileged=("$(locate setpriv)" --reuid nobody --regid "$(id -g nobody)" --clear-groups)
}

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

# npm_install NAME@VERSION... puts those packages' programs into $npm_bin, unless they are there.
npm_folder=$tools-npm
npm_bin=$npm_folder/node_modules/.bin
npm_install() {
  [ "$(cat "$npm_folder/installed" 2>/dev/null)" != "$*" ] || return 0
  npm install --loglevel error --no-audit --no-fund --ignore-scripts --prefix "$npm_folder" "$@" >/dev/null
  echo "$*" >"$npm_folder/installed"
}

# maven_install FOLDER GROUP:ARTIFACT:VERSION... fills a new folder with those jars and all that they need to run.
maven_install() {
  local folder=$1 project=$1.download coordinates group artifact version dependencies=
  shift
  has javac mvn || apt_install default-jdk-headless maven
  [ ! -d "$folder" ] || return 0
  for coordinates; do
    IFS=: read -r group artifact version <<<"$coordinates"
    dependencies+="<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
  done
  mkdir -p "$project"
  echo "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>server</artifactId><version>1</version>
    <dependencies>$dependencies</dependencies></project>" >"$project/pom.xml"
  mvn -q -B -f "$project/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DincludeScope=runtime -DoutputDirectory=jars
  mv "$project/jars" "$folder"
  rm -r "$project"
}
