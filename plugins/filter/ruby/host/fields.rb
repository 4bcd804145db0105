# frozen_string_literal: true

module Numastash
  # The top-level fields of an event, or of its metadata. They come as JSON with one on each line,
  # and only those that are asked for are parsed and sent back.
  class Fields
    PLAIN_KEY = /\A[^"\\\x00-\x1f]*\z/
    PARSING = { max_nesting: false }.freeze

    # The fields that were read or written, and the names of those that were removed.
    attr_reader :used, :removed

    def initialize(lines = nil)
      @lines = lines
      @used = {}
      @removed = []
    end

    def initialize_copy(other)
      @used = Values.copy(other.used)
      @removed = other.removed.dup
    end

    def key?(key)
      @used.key?(key) || parse(key)
    end

    def [](key)
      @used[key] if key?(key)
    end

    def []=(key, value)
      @used[key] = value
    end

    def delete(key)
      return unless key?(key)

      @removed << key
      @used.delete(key)
    end

    def to_h
      return @used unless @lines

      stored = JSON.parse(@lines.dup, PARSING).except(*@removed)
      @lines = nil
      @used = stored.update(@used)
    end

    def replace(hash)
      @removed.concat(to_h.keys - hash.keys)
      @used = hash
    end

    private

    def parse(key)
      return false if @lines.nil? || @removed.include?(key)
      return to_h.key?(key) unless PLAIN_KEY.match?(key)

      label = "\n\"#{key}\":".force_encoding(Encoding::BINARY)
      start = @lines.index(label) or return false
      start += label.bytesize
      @used[key] = JSON.parse(@lines.byteslice(start, @lines.index("\n", start) - start - 1), PARSING)
      true
    end
  end

  # Copies values into and out of events. As in Logstash, a string is shared, and a hash or an array is not.
  module Values
    module_function

    def read(value)
      case value
      when String then LogStash::Timestamp.recognize(value)
      when Hash then value.transform_values { |field| read(field) }
      when Array then value.map { |element| read(element) }
      else value
      end
    end

    def write(value)
      case value
      when String, Integer, Float, true, false, nil, Symbol, BigDecimal then value
      when Hash then value.to_h { |key, field| [key.to_s, write(field)] }
      when Array then value.map { |element| write(element) }
      when Time then LogStash::Timestamp.new(value)
      else raise TypeError, "an event cannot hold a #{value.class}"
      end
    end

    def copy(value)
      case value
      when Hash then value.transform_values { |field| copy(field) }
      when Array then value.map { |element| copy(element) }
      else value.dup
      end
    end

    # The rules of event.append.
    def merge(old, added)
      return added if old.nil?
      return old.merge(added) { |_, ours, theirs| merge(ours, theirs) } if old.is_a?(Hash) && added.is_a?(Hash)
      return old if old == added && !old.is_a?(Array)

      [old].flatten(1) | [added].flatten(1)
    end

    # A value as event.sprintf writes it.
    def text(value)
      case value
      when Array then value.map { |element| text(element) }.join(',')
      when Hash then LogStash::Json.dump(value)
      else value.to_s
      end
    end
  end

  # Reads field references: name, [outer][inner] and [[outer][inner]].
  module Reference
    BRACKETED = /\A(?<part>\[(?:[^\[\]]+|\g<part>+)\])+\z/
    MOST_KEPT = 10_000
    @known = {}

    def self.keys(reference)
      @known[reference] || begin
        @known.clear if @known.size >= MOST_KEPT
        @known[reference] = parse(reference).each(&:freeze).freeze
      end
    end

    def self.parse(reference)
      raise TypeError, "a field's name must be a String, not #{reference.inspect[0, 60]}" unless reference.is_a?(String)
      return [reference.dup] unless reference.match?(/[\[\]]/)
      raise "#{reference[0, 100].inspect} is not a field reference" unless BRACKETED.match?(reference)

      reference.scan(/[^\[\]]+/)
    end
  end
end
