user_agent_parsers: [{regex: '(a'}]
