# shellcheck shell=bash
# Exports TEST_MARIADB_URL.

install_mariadb() { has mariadbd || apt_install mariadb-server; }

start_mariadb() {
  [ -z "${TEST_MARIADB_URL:-}" ] || return 0
  local install_db mariadbd mariadb
  install_db=$(locate mariadb-install-db); mariadbd=$(locate mariadbd); mariadb=$(locate mariadb)
  local common=(--no-defaults --datadir="$dir/mariadb" --user="$(id -un)" --innodb-log-file-size=16M)
  "$install_db" "${common[@]}" --skip-test-db --skip-name-resolve >"$dir/mariadb.log" 2>&1 || fail "mariadb-install-db: $(cat "$dir/mariadb.log")"
  echo "GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '$password' WITH GRANT OPTION;" >"$dir/mariadb.sql"
  choose_port
  "$mariadbd" "${common[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$dir/mariadb.sock" --init-file="$dir/mariadb.sql" \
    --skip-name-resolve --character-set-server=utf8mb4 --default-time-zone=+05:45 --innodb-flush-log-at-trx-commit=0 >"$dir/mariadb.log" 2>&1 &
  started KILL
  await mariadb "$mariadb" --no-defaults -h 127.0.0.1 -P "$port" -u tester -p"$password" -e 'SELECT 1'
  export TEST_MARIADB_URL=mariadb://tester:$password@127.0.0.1:$port/
}
