- {name: an address in a network, settings: {address: '%{a}', network: [192.0.2.0/24, 10.9.9.9/8], add_tag: t}, in: '{"a":"10.1.2.3"}', out: '{"a":"10.1.2.3","tags":["t"]}', tags: [t]}
- {name: the next address, settings: {address: '%{a}', network: 10.0.0.0/8, add_tag: t}, in: '{"a":"11.0.0.0"}', out: '{"a":"11.0.0.0"}'}
- {name: no address, settings: {address_field: a, network: 0.0.0.0/0, add_tag: t}, in: '{"a":"-"}', out: '{"a":"-"}'}
- {name: IPv6 is in no IPv4 network, settings: {address_field: a, network: 0.0.0.0/0, add_tag: t}, in: '{"a":"::1"}', out: '{"a":"::1"}'}
- {name: a wider range is not inside, settings: {address_field: a, network: 10.0.0.0/16, add_tag: t}, in: '{"a":"10.0.0.0/8"}', out: '{"a":"10.0.0.0/8"}'}
- name: an array, a mapped address and a netmask
  settings: {address_field: a, network: 10.0.0.0/255.0.0.0, remove_field: a}
  in: '{"a":[1,"::ffff:10.1.2.3"]}'
  out: '{}'
- {name: a zone, settings: {address_field: a, network: 'fe80::/64', remove_field: a}, in: '{"a":"fe80::1%eth0"}', out: '{}'}
- name: networks from the event
  settings: {address_field: a, network: '%{own}', remove_field: [a, own]}
  in: '{"a":"10.1.2.3","own":["oops","10.1.2.3"]}'
  out: '{}'
- name: a file with a BOM, CRLF, comments and another separator
  settings: {address_field: a, network_path: testdata/networks.txt, separator: ';', remove_field: a}
  in: '{"a":"198.51.100.7"}'
  out: '{}'
- {name: a wrong network, settings: {address_field: a, network: 10.0.0.0/33}, refused: '"10.0.0.0/33" is not'}
- {name: a mask with holes, settings: {address_field: a, network: 10.0.0.0/255.0.255.0}, refused: is not a network}
- {name: no network, settings: {address_field: a}, refused: or NETWORK_PATH must be set}
- {name: both kinds of address, settings: {address: a, address_field: a, network: 10.0.0.1}, refused: but not both}
- {name: an empty file, settings: {address_field: a, network_path: /dev/null}, refused: holds no network}
