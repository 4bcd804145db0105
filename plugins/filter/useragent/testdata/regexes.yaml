user_agent_parsers:
  - {regex: '(till|kiosk)-(\d+)', regex_flag: i, family_replacement: 'Shop $1', v2_replacement: 0}
os_parsers:
  - {regex: 'on (\w+) (\w+) (\w+)'}
device_parsers: []
