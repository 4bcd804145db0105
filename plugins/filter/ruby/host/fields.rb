# frozen_string_literal: true

module Numastash
  # Makes hashes that work out their own values, and forget them when they are too many.
  module Memo
    MOST_KEPT = 10_000

    def self.of
      Hash.new do |known, key|
        known.clear if known.size >= MOST_KEPT
        known[key] = yield key
      end
    end
  end

  # The top-level fields of an event, or of its metadata. They come as JSON with one on each line,
  # and only those that are asked for are parsed and sent back.
  class Fields
    PLAIN_KEY = /\A[^"\\\x00-\x1f]*\z/
    # What a field's line starts with, or nil if its name has escapes there.
    LABELS = Memo.of { |key| "\n\"#{key}\":".b if PLAIN_KEY.match?(key) }
    QUOTE = '"'.ord
    INTEGER = /\A\d+\z/
    NONE = [].freeze
    PARSING = { max_nesting: false }.freeze

    # The fields that were read or written, and the names of those that were removed.
    attr_reader :used, :removed

    def initialize(lines = nil)
      @lines = lines
      @used = {}
      @removed = NONE
    end

    def initialize_copy(other)
      @used = Values.copy(other.used)
      @removed = other.removed.dup
    end

    def untouched? = @used.empty? && @removed.empty?

    def key?(key)
      @used.key?(key) || parse(key)
    end

    def [](key)
      @used[key] if @used.key?(key) || parse(key)
    end

    def []=(key, value)
      @used[key] = value
    end

    def delete(key)
      return unless key?(key)

      @removed = [] if @removed.frozen?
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
      gone = to_h.keys - hash.keys
      @removed += gone
      @used = hash
    end

    private

    def parse(key)
      return false if @lines.nil? || @removed.include?(key)

      label = LABELS[key] or return to_h.key?(key)
      start = @lines.index(label) or return false
      start += label.bytesize
      @used[key] = decode(start, @lines.index("\n", start) - start - 1)
      true
    end

    # To start the parser costs more than all else that is done for a field.
    def decode(start, size)
      if @lines.getbyte(start) == QUOTE
        text = @lines.byteslice(start + 1, size - 2)
        return text.force_encoding(Encoding::UTF_8) unless text.include?('\\')
      end
      json = @lines.byteslice(start, size)
      INTEGER.match?(json) ? json.to_i : JSON.parse(json, PARSING)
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
    KEYS = Memo.of { |reference| parse(reference).each(&:freeze).freeze }
    # The name of a top-level field that has no rules of its own, or else nil.
    PLAIN = Memo.of do |reference|
      keys = KEYS[reference]
      keys[0] if keys.size == 1 && !%w[@timestamp @metadata].include?(keys[0])
    end

    def self.parse(reference)
      raise TypeError, "a field's name must be a String, not #{reference.inspect[0, 60]}" unless reference.is_a?(String)
      return [reference.dup] unless reference.match?(/[\[\]]/)
      raise "#{reference[0, 100].inspect} is not a field reference" unless BRACKETED.match?(reference)

      reference.scan(/[^\[\]]+/)
    end
  end
end
