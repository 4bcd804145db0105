# frozen_string_literal: true

module LogStash
  class TimestampParserError < StandardError; end

  # A time in an event. JSON has no such type, so the code may take a field for a time or for its text,
  # and this is both.
  class Timestamp < String
    WRITTEN = /\A(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)\.((?:\d{3}){1,3})Z\z/

    class << self
      def now = new
      def at(...) = new(Time.at(...))
      def parse_iso8601(text) = new(text.to_str)

      def coerce(value)
        new(value) if value.is_a?(Time) || value.is_a?(String)
      end

      # Takes a text in the form that filters write times in, and leaves any other alone.
      def recognize(text)
        text.end_with?('Z') && text.ascii_only? && WRITTEN.match?(text) ? allocate.replace(text) : text
      end
    end

    def initialize(time = nil)
      time = parse(time) if time.is_a?(String)
      time ||= Time.now
      raise TypeError, "a timestamp is made from a Time or a String, not from #{time.class}" unless time.is_a?(Time)

      super(time.getutc.strftime('%FT%T.%9NZ').sub(/(?:000){1,2}Z/, 'Z'))
    end

    def time
      parts = WRITTEN.match(self) or return parse(self)
      *whole, fraction = parts.captures
      Time.utc(*whole.map!(&:to_i), Rational(fraction.ljust(9, '0').to_i, 1000))
    end

    def to_iso8601 = to_s
    def utc = self
    def year = time.year
    def usec = time.usec
    def nsec = time.nsec
    alias gmtime utc
    alias tv_usec usec
    alias tv_nsec nsec

    # A text that was changed in place is no time any more.
    def to_i(*) = WRITTEN.match?(self) ? time.to_i : super
    def to_f = WRITTEN.match?(self) ? time.then { |at| at.to_i + (at.nsec / 1e9) } : super

    def <=>(other) = other.is_a?(Timestamp) ? time <=> other.time : super
    def +(other) = other.is_a?(Numeric) ? time + other : super
    def -(other) = time - (other.is_a?(Timestamp) ? other.time : other)

    private

    def parse(text)
      raise ArgumentError unless text.match?(/\A\d{4}-\d\d-\d\d/)

      DateTime.iso8601(text.sub(' ', 'T'), Date::GREGORIAN).to_time
    rescue ArgumentError
      raise TimestampParserError, "#{text[0, 60].inspect} is not an ISO 8601 time"
    end
  end
end
