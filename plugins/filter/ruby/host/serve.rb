# frozen_string_literal: true

require 'etc'

module Numastash
  # The frames that plugins/internal/interpreter describes.
  module Pipe
    REQUESTS = IO.new(3, 'rb').tap { |pipe| pipe.close_on_exec = true }
    REPLIES = IO.new(4, 'wb').tap { |pipe| pipe.close_on_exec = true }
    PID = Process.pid

    def self.receive
      header = REQUESTS.read(5) or exit!(0)
      kind, size = header.unpack('aN')
      yield kind, size if block_given?
      [kind, REQUESTS.read(size)]
    end

    def self.transmit(kind, content)
      exit!(0) if Process.pid != PID # the code has forked, and only one may answer
      frame = [kind, content.bytesize, content].pack('aNa*')
      written = REPLIES.syswrite(frame)
      written += REPLIES.syswrite(frame.byteslice(written..)) while written < frame.bytesize
    end
  end

  # Bounds how far the process grows after start-up. Only Linux counts all of its data against the limit.
  module Memory
    MOST_BYTES = RUBY_PLATFORM.include?('linux') ? Integer(ARGV.shift) : 0
    BYTES_PER_INPUT_BYTE = 40
    INHERITED, HARD = Process.getrlimit(:DATA)

    def self.allow(input_bytes)
      return if MOST_BYTES.zero?

      @at_start ||= File.read('/proc/self/statm').split[5].to_i * Etc.sysconf(Etc::SC_PAGESIZE)
      Process.setrlimit(:DATA, [@at_start + MOST_BYTES + (BYTES_PER_INPUT_BYTE * input_bytes), INHERITED].min, HARD)
    end
  end

  # Writes a reply as JSON, which has no place for NaN or for bytes that are not UTF-8.
  class Reply
    def self.json(reply)
      (@generator ||= JSON::State.new(max_nesting: 0)).generate(reply)
    rescue JSON::GeneratorError, EncodingError
      @generator = nil # it is left at some depth
      new.repaired_json(reply.is_a?(Array) ? { events: [{ fields: reply[0] }] } : reply)
    end

    def repaired_json(reply)
      JSON.generate(repair(reply).update('spelt' => @spelt), max_nesting: false)
    end

    private

    def repair(value)
      case value
      when Hash then value.to_h { |key, field| [repair(key), repair(field)] }
      when Array then value.map { |element| repair(element) }
      when Float then value.finite? ? value : value.to_s
      when String, Symbol then utf8(value.to_s)
      else value
      end
    end

    def utf8(text)
      text.encode(Encoding::UTF_8).scrub { |bytes| spell(bytes) }
    rescue EncodingError
      text.dup.force_encoding(Encoding::UTF_8).scrub { |bytes| spell(bytes) }
    end

    def spell(bytes)
      @spelt = true
      bytes.each_byte.map { |byte| format('\\x%02X', byte) }.join
    end
  end

  # Holds the steps of a vertex, and runs them for the node.
  class Host
    # Asks the node for a time in one of Logstash's formats.
    def self.ask(question)
      raise 'only the thread that has the event can format its time' unless Thread.current == Thread.main

      Pipe.transmit('Q', question)
      kind, answer = Pipe.receive
      answer.force_encoding(Encoding::UTF_8)
      kind == 'O' ? answer : raise(ArgumentError, answer)
    end

    def initialize
      @steps = []
      @files = Set[]
    end

    def serve
      loop do
        kind, content = Pipe.receive { |next_kind, size| Memory.allow(size) if next_kind == 'R' }
        kind == 'R' ? run_all(content) : Pipe.transmit(*prepare(kind, JSON.parse(content)))
      end
    rescue NoMemoryError # what fills the memory may be kept in a variable, so only a new process helps
      $stdout.puts 'NoMemoryError (see MAX_MEMORY_BYTES)'
      exit!(1)
    end

    private

    # A mistake or a remark starts with its option's name.
    def prepare(kind, source)
      step = (source['script'] ? ScriptStep : CodeStep).new(source.fetch('params', {}))
      remarks = Piece.all_of(source).filter_map do |piece|
        @files << piece.file
        next Diagnosis.check(piece)&.prepend("#{piece.option} ") if kind == 'C'

        step.load(piece)
        nil
      rescue Exception => e
        return ['E', "#{piece.option} #{Diagnosis.reason(e, @files)}"]
      end
      @steps << step if kind == 'L'
      ['O', remarks.first || '']
    end

    def run_all(requests)
      requests.split("\0").each_slice(5) do |step, time, id, fields, metadata|
        arrival = LogStash::Event::Arrival.new(time, id)
        event = LogStash::Event.allocate.receive(arrival, Fields.new(fields), Fields.new(metadata))
        Pipe.transmit('O', Reply.json(outcome(@steps[step.to_i], event, arrival)))
      end
    end

    def outcome(step, event, arrival)
      others = step.call(event)
      fields = others.empty? && event.only_fields_set
      return [fields] if fields

      events = others.unshift(event).reject(&:cancelled?)
      { events: events.map { |output| output.changes_since(arrival) }, cancelled: event.cancelled? }
    rescue NoMemoryError
      raise
    rescue Exception => e
      { events: [event.changes_since(arrival)], reason: Diagnosis.reason(e, @files), message: Diagnosis.message(e) }
    end
  end
end

$stdout.sync = true
Numastash::Host.new.serve
