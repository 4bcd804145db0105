# shellcheck shell=bash
# Exports TEST_RSYSLOG, which names the program: each test starts one with its own configuration.

install_rsyslog() { { has rsyslogd logger && dpkg -s rsyslog-gnutls rsyslog-relp >/dev/null 2>&1; } || apt_install rsyslog rsyslog-gnutls rsyslog-relp bsdutils; }

start_rsyslog() {
  TEST_RSYSLOG=${TEST_RSYSLOG:-$(locate rsyslogd)}
  export TEST_RSYSLOG
}
