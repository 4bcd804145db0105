# shellcheck shell=bash
# Exports TEST_MODEL_URL, where KServe serves the models of model.py.

kserve_version=0.21.0
kserve_home=${tools%/*}/kserve-$kserve_version

install_model() {
  [ ! -e "$kserve_home/installed" ] || return 0
  python3 -m venv "$kserve_home"
  "$kserve_home/bin/pip" install -q "kserve==$kserve_version"
  touch "$kserve_home/installed"
}

start_model() {
  [ -z "${TEST_MODEL_URL:-}" ] || return 0
  [ -e "$kserve_home/installed" ] || fail "KServe is not installed: .ci/services --install does that"
  choose_port
  "$kserve_home/bin/python" "$here/servers/model.py" "$port" >"$dir/model.log" 2>&1 &
  started KILL
  await model listens "$port"
  export TEST_MODEL_URL=http://127.0.0.1:$port
}
