# frozen_string_literal: true

module LogStash
  module Filters
    # A step with code. As in Logstash, each has its own instance variables, and all share
    # their class variables, constants and methods.
    class Ruby
      def initialize(params)
        @logger = Numastash::Log
        @script_params = params
      end

      attr_reader :logger
    end
  end
end

# The code sees the constants and variables around the place where it is evaluated, so these places have none.
class LogStash::Filters::Ruby
  def empty_binding = binding
end

# A script's own object, which it defines its methods on.
class LogStash::Filters::RubyScript
  def initialize(tests) = define_singleton_method(:test) { |name, &block| tests << [name, block] }
  def evaluate(*source) = instance_eval(*source)
  def logger = Numastash::Log
  def register(_params) = nil
end

module Numastash
  # A piece of the user's Ruby. Its option's name is its file's name in a backtrace, unless it has a file.
  Piece = Struct.new(:option, :text, :file, :first_line) do
    def self.all_of(source)
      return [new('PATH', source['script'], source['path'], 1)] if source['script']

      code = "define_singleton_method(:run_code) do |event, &new_event_block|\n#{source['code']}\nend"
      [new('INIT', source.fetch('init', ''), 'INIT', 1), new('CODE', code, 'CODE', 0)]
    end
  end

  # Runs INIT once, and CODE for each event.
  class CodeStep
    def initialize(params)
      @filter = LogStash::Filters::Ruby.new(params)
    end

    def load(piece)
      @filter.empty_binding.eval(piece.text, piece.file, piece.first_line)
    end

    # Returns the further events.
    def call(event)
      others = []
      @filter.run_code(event) { |other| others << other }
      raise TypeError, 'new_event_block takes a LogStash::Event' unless others.all?(LogStash::Event)

      others
    end
  end

  # Runs a script's register once, and its filter for each event.
  class ScriptStep
    def initialize(params)
      @params = params
    end

    def load(piece)
      tests = []
      @script = ScriptStep.instantiate(piece, tests)
      raise 'the script does not define filter(event)' unless @script.respond_to?(:filter)

      tests.each { |name, block| ScriptTest.new(name, ScriptStep.instantiate(piece, [])).run(block) }
      @script.register(@params)
    end

    # Returns the further events.
    def call(event)
      results = ScriptStep.filter(@script, event)
      event.cancel unless results.include?(event)
      results.reject { |result| result.equal?(event) }
    end

    def self.instantiate(piece, tests)
      LogStash::Filters::RubyScript.new(tests).tap { |script| script.evaluate(piece.text, piece.file, 1) }
    end

    def self.filter(script, event)
      results = script.filter(event)
      return results if results.is_a?(Array) && results.all?(LogStash::Event)

      raise TypeError, 'filter must return an array of events'
    end
  end

  # One of a script's test blocks.
  class ScriptTest
    def initialize(name, script)
      @name = name
      @script = script
      @inputs = []
      @expectations = []
    end

    def parameters = @script.register(yield)
    def expect(what, &check) = @expectations << [what, check]
    def in_event = @inputs = [yield].flatten(1)
    alias in_events in_event

    def run(block)
      instance_eval(&block)
      results = @inputs.flat_map { |fields| ScriptStep.filter(@script, LogStash::Event.new(fields)) }
      @expectations.each { |what, check| raise "the test #{@name.inspect} fails: #{what}" unless check.call(results) }
    end
  end
end
