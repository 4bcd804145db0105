# frozen_string_literal: true

# What code that was written for Logstash uses without requiring it.

require 'bigdecimal'
require 'date'
require 'json'
require 'set'
require 'time'
require 'uri'

{
  Base64: 'base64', CGI: 'cgi', Concurrent: 'concurrent', CSV: 'csv', Digest: 'digest',
  ERB: 'erb', FileUtils: 'fileutils', Forwardable: 'forwardable', IPAddr: 'ipaddr', IPSocket: 'socket',
  Logger: 'logger', OpenSSL: 'openssl', OpenStruct: 'ostruct', Pathname: 'pathname', Psych: 'yaml', Resolv: 'resolv',
  SecureRandom: 'securerandom', Socket: 'socket', StringIO: 'stringio', TCPSocket: 'socket', Timeout: 'timeout',
  UDPSocket: 'socket', YAML: 'yaml', Zlib: 'zlib'
}.each { |name, library| autoload(name, library) }

$LOADED_FEATURES.concat(%w[logstash/event.rb logstash/json.rb logstash/namespace.rb logstash/timestamp.rb])

# In an event it is a number, where JSON would write a string.
class BigDecimal
  def to_json(*) = finite? ? to_s('F') : to_s.to_json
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
