# shellcheck shell=bash
# Exports TEST_MYSQL_URL. MySQL has a prefix of its own, since its programs have the same names as MariaDB's.

mysql_home=$(dirname "${tools:?}")/mysql

install_mysql() {
  [ -x "$mysql_home/bin/mysqld" ] || micromamba create -y -q -p "$mysql_home" -c conda-forge mysql-server=8.4 mysql-client=8.4
}

start_mysql() {
  [ -z "${TEST_MYSQL_URL:-}" ] || return 0
  [ -x "$mysql_home/bin/mysqld" ] || fail "MySQL is not installed: .ci/services --install does that"
  # The character set is that of Oracle's own builds, which conda-forge's does not share.
  local common=(--no-defaults --character-set-server=utf8mb4 --collation-server=utf8mb4_0900_ai_ci
    --datadir="$dir/mysql" --user="$(id -un)" --innodb-redo-log-capacity=32M --innodb-doublewrite=off --skip-log-bin)
  "$mysql_home/bin/mysqld" "${common[@]}" --initialize-insecure >"$dir/mysql.log" 2>&1 || fail "mysqld --initialize: $(cat "$dir/mysql.log")"
  printf '%s\n' "CREATE USER tester@'127.0.0.1' IDENTIFIED BY '$password';" "GRANT ALL ON *.* TO tester@'127.0.0.1' WITH GRANT OPTION;" >"$dir/mysql.sql"
  choose_port
  "$mysql_home/bin/mysqld" "${common[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$dir/mysql.sock" --init-file="$dir/mysql.sql" \
    --mysqlx=off --skip-name-resolve --default-time-zone=+05:45 --innodb-flush-log-at-trx-commit=0 >"$dir/mysql.log" 2>&1 &
  started KILL
  await mysql "$mysql_home/bin/mysql" --no-defaults -h 127.0.0.1 -P "$port" -u tester -p"$password" -e 'SELECT 1'
  export TEST_MYSQL_URL=mysql://tester:$password@127.0.0.1:$port/
}
