# frozen_string_literal: true

# What code that was written for Logstash uses without requiring it.

%w[bigdecimal date json set socket time uri yaml].each { |library| require library }

{
  Base64: 'base64', CGI: 'cgi', Concurrent: 'concurrent', CSV: 'csv', Digest: 'digest', ERB: 'erb',
  FileUtils: 'fileutils', Forwardable: 'forwardable', IPAddr: 'ipaddr', Logger: 'logger', Net: 'net/http',
  OpenSSL: 'openssl', OpenStruct: 'ostruct', Pathname: 'pathname', Resolv: 'resolv', SecureRandom: 'securerandom',
  StringIO: 'stringio', Timeout: 'timeout', Zlib: 'zlib'
}.each { |name, library| autoload(name, library) }

$LOADED_FEATURES.concat(%w[logstash/event.rb logstash/json.rb logstash/namespace.rb logstash/timestamp.rb])

# In an event it is a number, where JSON would write a string.
class BigDecimal
  def to_json(*) = finite? ? to_s('F') : to_s.to_json
end

# The usual script for Community IDs cuts an IPv6 address out of this text where JRuby has it, right after the port.
# The bytes themselves stay the system's, for sockets to use.
module AddressAfterPort
  IPV6_BYTES = 28

  def sockaddr_in(*)
    packed = super
    return packed unless packed.bytesize == IPV6_BYTES

    as_in_jruby = (packed[0, 4] + packed[8, 16]).ljust(IPV6_BYTES, "\0")
    packed.define_singleton_method(:[]) { |*range| as_in_jruby[*range] }
    packed
  end

  Socket.singleton_class.prepend(self)
end

module LogStash
  # Reads and writes JSON.
  module Json
    class ParserError < StandardError; end
    class GeneratorError < StandardError; end

    def self.load(text, options = {})
      JSON.parse(text, symbolize_names: options[:symbolize_keys], max_nesting: false) unless text.strip.empty?
    rescue JSON::ParserError => e
      raise ParserError, e.message
    end

    def self.dump(value, options = {})
      options[:pretty] ? JSON.pretty_generate(value, max_nesting: false) : JSON.generate(value, max_nesting: false)
    rescue JSON::GeneratorError => e
      raise GeneratorError, e.message
    end
  end
end

module Numastash
  # The code's logger. What it prints goes to the node's log.
  module Log
    %w[trace debug].each do |level|
      define_singleton_method(level) { |*| nil }
      define_singleton_method("#{level}?") { false }
    end

    %w[info warn error fatal].each do |level|
      define_singleton_method(level) do |message = nil, data = nil|
        $stdout.puts [level.upcase, message, data].compact.map(&:to_s).join(' ')
      end
      define_singleton_method("#{level}?") { true }
    end
  end
end
