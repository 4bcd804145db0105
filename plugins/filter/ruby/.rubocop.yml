AllCops:
  TargetRubyVersion: 3.0
  NewCops: enable
  SuggestExtensions: false

# Whatever the user's code raises, exit and SystemStackError too, costs one event.
Lint/RescueException:
  Enabled: false

# The user's code is evaluated in classes whose compact form keeps our constants out of its sight.
Style/ClassAndModuleChildren:
  Exclude: [host/steps.rb]

# Event#sprintf is Logstash's, not Kernel's.
Style/FormatString:
  Exclude: [host/event.rb]
Style/FormatStringToken:
  Enabled: false

# Event has as many methods as Logstash's, and each branches on the kinds of JSON value.
Metrics/ClassLength:
  Exclude: [host/event.rb]
Metrics/MethodLength:
  Max: 15
Metrics/AbcSize:
  Max: 27
Metrics/CyclomaticComplexity:
  Max: 10
Metrics/PerceivedComplexity:
  Max: 10
