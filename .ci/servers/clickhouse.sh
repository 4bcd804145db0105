# shellcheck shell=bash
# Exports TEST_CLICKHOUSE_URL, where clickhouse.py serves ClickHouse's engine.

chdb_version=26.11.1
chdb_home=${tools%/*}/chdb-$chdb_version

install_clickhouse() {
  [ ! -e "$chdb_home/installed" ] || return 0
  python3 -m venv "$chdb_home"
  "$chdb_home/bin/pip" install -q --no-deps "chdb-core==$chdb_version"
  touch "$chdb_home/installed"
}

start_clickhouse() {
  [ -z "${TEST_CLICKHOUSE_URL:-}" ] || return 0
  [ -e "$chdb_home/installed" ] || fail "chDB is not installed: .ci/services --install does that"
  choose_port
  "$chdb_home/bin/python" "$here/servers/clickhouse.py" "$port" "$dir/clickhouse" >"$dir/clickhouse.log" 2>&1 &
  started KILL
  await clickhouse listens "$port"
  export TEST_CLICKHOUSE_URL=http://127.0.0.1:$port
}
