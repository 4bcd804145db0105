# shellcheck shell=bash
# Exports TEST_MOSQUITTO, which names the program: each test starts one with its own configuration.

install_mosquitto() { has mosquitto mosquitto_pub || apt_install mosquitto mosquitto-clients; }

start_mosquitto() {
  TEST_MOSQUITTO=${TEST_MOSQUITTO:-$(locate mosquitto)}
  export TEST_MOSQUITTO
}
