# shellcheck shell=bash
# Exports TEST_DNSMASQ, which names the program: a test starts one with its own names.

install_dnsmasq() { has dnsmasq || apt_install dnsmasq-base; }

start_dnsmasq() {
  TEST_DNSMASQ=${TEST_DNSMASQ:-$(locate dnsmasq)}
  export TEST_DNSMASQ
}
