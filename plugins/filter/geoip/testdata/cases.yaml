- name: a city
  settings: &city {source: ip, database: GeoLite2-City.mmdb}
  in: '{"ip":"192.0.2.1"}'
  out: '{"ip":"192.0.2.1","geoip":{"ip":"192.0.2.1","city_name":"Salem","continent_code":"NA","country_name":"United States","country_code2":"US","country_code3":"US","postal_code":"97301","dma_code":820,"region_name":"Oregon","region_code":"OR","timezone":"America/Los_Angeles","location":{"lat":44.9429,"lon":-123.0},"latitude":44.9429,"longitude":-123.0}}'
- name: ECS writes beside the address, and keeps what is there
  settings: {source: '[client][ip]', ecs_compatibility: v8}
  variables: {NUMASTASH_GEOIP_DIR: .}
  in: '{"client":{"ip":"192.0.2.1","geo":{"name":"office"}}}'
  out: '{"client":{"ip":"192.0.2.1","geo":{"name":"office","city_name":"Salem","continent_code":"NA","country_name":"United States","country_iso_code":"US","postal_code":"97301","region_name":"Oregon","region_iso_code":"US-OR","timezone":"America/Los_Angeles","location":{"lat":44.9429,"lon":-123.0}},"mmdb":{"dma_code":820}}}'
- name: IPv6 in an array, and chosen fields
  settings: {<<: *city, fields: [IP, city_name], target: '[a][b]', remove_field: ip}
  in: '{"ip":["2001:db8::10","192.0.2.1"]}'
  out: '{"a":{"b":{"ip":"2001:db8:0:0:0:0:0:10","city_name":"\"Coös\""}}}'
- name: an ASN from the folder, for a mapped address
  settings: {source: ip, default_database_type: ASN, remove_field: ip}
  variables: {NUMASTASH_GEOIP_DIR: .}
  in: '{"ip":" ::ffff:192.0.2.1"}'
  out: '{"geoip":{"ip":"192.0.2.1","asn":64500,"as_org":"Example"}}'
- name: an ASN under ECS
  settings: {source: ip, target: source, database: dbip-asn-lite-2026-01.mmdb, fields: [autonomous_system_organization, network], remove_field: ip}
  variables: {NUMASTASH_ECS_COMPATIBILITY: v1}
  in: '{"ip":"192.0.2.1"}'
  out: '{"source":{"as":{"organization":{"name":"Example"}},"ip_traits":{"network":"192.0.2.0/24"}}}'
- name: a country
  settings: {source: ip, database: country.mmdb, cache_size: 0, remove_field: ip}
  in: '{"ip":"192.0.2.1"}'
  out: '{"geoip":{"ip":"192.0.2.1","country_code2":"US","country_name":"United States","continent_name":"North America"}}'
- name: traits
  settings: {source: ip, database: enterprise.mmdb, fields: [tor_exit_node, anonymous], remove_field: ip}
  in: '{"ip":"192.0.2.1"}'
  out: '{"geoip":{"tor_exit_node":true,"anonymous":false}}'
- {name: a private address, settings: *city, in: '{"ip":"10.0.0.1"}', out: '{"ip":"10.0.0.1","geoip":{},"tags":["_geoip_lookup_failure"]}', tags: &failed [_geoip_lookup_failure, _failure], reason: has nothing}
- {name: no place, settings: *city, in: '{"ip":"198.51.100.1"}', out: '{"ip":"198.51.100.1","geoip":{},"tags":["_geoip_lookup_failure"]}', tags: *failed}
- {name: another layout, settings: {source: ip, database: country.mmdb}, in: '{"ip":"198.51.100.1"}', out: '{"ip":"198.51.100.1","geoip":{},"tags":["_geoip_lookup_failure"]}', tags: *failed}
- {name: none of the fields, settings: {<<: *city, fields: isp, tag_on_failure: []}, in: '{"ip":"192.0.2.1"}', out: '{"ip":"192.0.2.1","geoip":{}}', reason: has nothing}
- {name: a host's name, settings: *city, in: '{"ip":"localhost"}', out: '{"ip":"localhost","geoip":{},"tags":["_geoip_lookup_failure"]}', tags: *failed, reason: not an IP address}
- {name: no source, settings: *city, in: '{}', out: '{"tags":["_geoip_lookup_failure"]}', tags: *failed, reason: holds no address}
- {name: a target that is a text, settings: {<<: *city, target: ip}, in: '{"ip":"192.0.2.1"}', out: '{"ip":"192.0.2.1","tags":["_geoip_lookup_failure"]}', tags: *failed, reason: which is a string}
- {name: ECS without a target, settings: {<<: *city, ecs_compatibility: v1}, refused: must be set under ECS}
- {name: a wrong field, settings: {<<: *city, fields: city}, refused: '"city" is not one of'}
- {name: two files fit, settings: {source: ip, default_database_type: Country}, variables: {NUMASTASH_GEOIP_DIR: .}, refused: old-country.mmdb}
- {name: another type, settings: {source: ip, database: old-country.mmdb}, refused: GeoIP2-Connection-Type}
