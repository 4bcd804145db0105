# frozen_string_literal: true

module Numastash
  # Says what is wrong with the user's Ruby.
  module Diagnosis
    JAVA_PACKAGES = %i[java javax org com].freeze
    JAVA_NAMES = %i[Java java_import java_alias include_package to_java].freeze
    MOST_CHARACTERS = 2000

    module_function

    # Compiles a piece and runs none of it. Returns the place where it uses Java, or nil.
    def check(piece)
      RubyVM::InstructionSequence.compile(piece.text, piece.file, piece.file, piece.first_line)
      node = find_java(RubyVM::AbstractSyntaxTree.parse(piece.text))
      "line #{node.first_lineno + piece.first_line - 1}" if node
    end

    def find_java(root)
      pending = [root]
      while (node = pending.pop)
        return node if java?(node)

        pending.concat(node.children.grep(RubyVM::AbstractSyntaxTree::Node).reverse)
      end
    end

    def java?(node)
      first, second = node.children
      case node.type
      when :CONST, :FCALL then JAVA_NAMES.include?(first)
      when :CALL then JAVA_NAMES.include?(second) || (first.type == :VCALL && JAVA_PACKAGES.include?(first.children[0]))
      end
    end

    # Names the last line of the user's files that the error came through.
    def reason(error, files)
      return syntax_reason(error) if error.is_a?(SyntaxError)

      place = error.backtrace_locations&.find { |location| files.include?(location.path) }
      line = "line #{place.lineno}: " if place
      return "#{line}it needs JRuby's Java classes, which Ruby lacks" if needs_java?(error)

      "#{line}#{error.class}: #{message(error)}"
    end

    def syntax_reason(error)
      line, mistake = error.message.match(/:(\d+): (.*)/)&.captures
      line ? "line #{line}: #{mistake[0, MOST_CHARACTERS]}" : message(error)
    end

    def needs_java?(error)
      case error
      when NameError then (JAVA_PACKAGES + JAVA_NAMES).include?(error.name)
      when LoadError then error.path&.match?(/\A(java|jruby)\z|\.jar\z/)
      end
    end

    # Ruby describes the object that lacks a method, and a step with all its variables is too much.
    def message(error)
      text = error.message.to_s.dup.force_encoding(Encoding::UTF_8).scrub
      text = text.sub(/( for #<LogStash::|\n).*/m, '') if error.is_a?(NameError)
      text[0, MOST_CHARACTERS]
    end
  end
end
