# shellcheck shell=bash
# Exports TEST_POSTGRES_URL.

install_postgres() { has initdb || apt_install postgresql; }

start_postgres() {
  [ -z "${TEST_POSTGRES_URL:-}" ] || return 0
  local initdb postgres pg_isready
  initdb=$(locate initdb); postgres=$(locate postgres); pg_isready=$(locate pg_isready)
  local home=$dir/postgres unprivileged
  mkdir "$home"
  echo "$password" >"$home/password"
  unprivileged_in "$home"
  env -C "$home" "${unprivileged[@]}" "$initdb" -D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync \
    >"$dir/postgres.log" 2>&1 || fail "initdb: $(cat "$dir/postgres.log")"
  choose_port
  # Both databases get an odd zone, so that a test notices if it matters.
  env -C "$home" "${unprivileged[@]}" "$postgres" -D data -h 127.0.0.1 -p "$port" -k '' -F -c timezone=Asia/Kathmandu >"$dir/postgres.log" 2>&1 &
  started QUIT # which ends its children too
  await postgres "$pg_isready" -h 127.0.0.1 -p "$port"
  export TEST_POSTGRES_URL=postgres://tester:$password@127.0.0.1:$port/postgres
}
