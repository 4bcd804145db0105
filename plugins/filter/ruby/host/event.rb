# frozen_string_literal: true

module LogStash
  # Logstash's Event API.
  class Event
    Fields = Numastash::Fields
    Reference = Numastash::Reference
    Values = Numastash::Values
    TIMESTAMP = '@timestamp'
    METADATA = '@metadata'
    ID = [METADATA, 'id'].freeze
    PLACEHOLDER = /%\{(\{[^}]*\}|[^}]+)\}/

    # What came with an event from the node. Its time and id stand in for fields that it lacks.
    Arrival = Struct.new(:time, :id)

    def self.from_json(text)
      [Json.load(text)].flatten(1).compact.map { |fields| new(fields) }
    end

    def initialize(data = nil)
      raise TypeError, "an event is made from a Hash, not from #{data.class}" unless data.nil? || data.is_a?(Hash)

      data = Values.write(data || {})
      receive(nil, Fields.new, Fields.new)
      @metadata.replace(data.delete(METADATA) || {})
      @fields.replace(data)
      @fields['@version'] ||= '1'
      start_timestamp(data[TIMESTAMP])
    end

    def initialize_copy(_)
      receive(@arrival, @fields.dup, @metadata.dup)
    end

    def get(reference)
      name = Reference::PLAIN[reference]
      return Values.read(@fields[name]) if name

      keys = Reference::KEYS[reference]
      return timestamp if keys.size == 1 && keys[0] == TIMESTAMP
      return Values.read(@metadata.to_h) if all_metadata?(keys)

      value = child(parent(keys), keys[-1])
      value.nil? && keys == ID ? stand_in_id : Values.read(value)
    end

    def set(reference, value)
      name = Reference::PLAIN[reference]
      name ? @fields[name] = Values.write(value) : set_by_keys(Reference::KEYS[reference], value)
      value
    end

    def remove(reference)
      keys = Reference::KEYS[reference]
      return get(METADATA).tap { @metadata.replace({}) } if all_metadata?(keys)

      case holder = parent(keys)
      when Fields, Hash then Values.read(holder.delete(keys[-1]))
      when Array then index(keys[-1])&.then { |at| Values.read(holder.delete_at(at)) }
      end
    end

    def include?(reference)
      keys = Reference::KEYS[reference]
      holder = parent(keys)
      ((holder.is_a?(Fields) || holder.is_a?(Hash)) && holder.key?(keys[-1])) || !get(reference).nil?
    end

    # One that is no time is given as it is, for the code to repair.
    def timestamp
      stored = Values.read(@fields[TIMESTAMP] || @arrival&.time&.force_encoding(Encoding::UTF_8))
      stored.instance_of?(String) ? Timestamp.new(stored) : stored
    rescue TimestampParserError
      stored
    end

    def timestamp=(value)
      set(TIMESTAMP, value)
    end

    def tag(name)
      tags = [@fields['tags']].flatten(1).compact
      @fields['tags'] = tags << name unless tags.include?(name.to_str)
      nil
    end

    def cancel = @cancelled = true
    def uncancel = @cancelled = false
    def cancelled? = @cancelled

    def to_json(*) = Json.dump(@fields.to_h)
    def to_s = sprintf('%{@timestamp} %{host} %{message}')
    def inspect = "#<LogStash::Event #{to_hash}>"

    def to_hash
      hash = Values.read(@fields.to_h)
      hash[TIMESTAMP] &&= timestamp
      hash
    end

    def to_hash_with_metadata
      metadata = get(METADATA)
      metadata.empty? ? to_hash : to_hash.update(METADATA => metadata)
    end

    def overwrite(other)
      @fields.replace(other.to_hash)
      @cancelled = other.cancelled?
      self
    end

    # An event has one time, so it keeps its own.
    def append(other)
      other.to_hash.except(TIMESTAMP).each { |key, value| @fields[key] = Values.merge(@fields[key], value) }
      self
    end

    def sprintf(format)
      format.to_s.gsub(PLACEHOLDER) do |placeholder|
        name = Regexp.last_match(1)
        next Numastash::Host.ask("#{timestamp} #{placeholder}") if name.start_with?('+', '{')

        value = get(name)
        value.nil? ? placeholder : Values.text(value)
      end
    end

    # For the host program alone.
    def receive(arrival, fields, metadata)
      @arrival = arrival
      @fields = fields
      @metadata = metadata
      @cancelled = false
      self
    end

    # For the host program alone. An event that did not come with this arrival is sent whole.
    def changes_since(arrival)
      return { isNew: true, fields: @fields.to_h, metadata: @metadata.to_h } unless @arrival.equal?(arrival)

      { fields: @fields.used, removed: @fields.removed, metadata: @metadata.used, removedMetadata: @metadata.removed }
    end

    # For the host program alone: the fields that were read or written, if nothing else has happened to the event.
    def only_fields_set
      @fields.used if !@cancelled && @fields.removed.empty? && @metadata.untouched?
    end

    private

    def all_metadata?(keys) = keys.size == 1 && keys[0] == METADATA
    def index(key) = Integer(key, 10, exception: false)

    def stand_in_id
      @arrival.id.force_encoding(Encoding::UTF_8) unless @arrival.nil? || @arrival.id.empty?
    end

    def set_by_keys(keys, value)
      return @metadata.replace(Values.write(value.to_hash)) if all_metadata?(keys)

      check_timestamp(value) if keys.size == 1 && keys[0] == TIMESTAMP
      written = Values.write(value)
      put(parent(keys, create: true), keys[-1], written)
    end

    def check_timestamp(value)
      raise TypeError, "@timestamp takes a LogStash::Timestamp, not #{value.class}" unless value.is_a?(Timestamp)
    end

    def start_timestamp(given)
      @fields[TIMESTAMP] = Timestamp.new(given)
    rescue TimestampParserError, TypeError
      @fields[TIMESTAMP] = Timestamp.now
      @fields['_@timestamp'] = given
      tag('_timestampparsefailure')
    end

    def parent(keys, create: false)
      depth = keys.size > 1 && keys[0] == METADATA ? 1 : 0
      holder = depth.zero? ? @fields : @metadata
      while depth < keys.size - 1
        inner = child(holder, keys[depth])
        holder = inner.nil? && create ? put(holder, keys[depth], {}) : inner
        depth += 1
      end
      holder
    end

    def child(holder, key)
      case holder
      when Fields, Hash then holder[key]
      when Array then index(key)&.then { |at| holder[at] }
      end
    end

    def put(holder, key, value)
      return holder[key] = value if holder.is_a?(Fields) || holder.is_a?(Hash)
      return holder[index(key)] = value if holder.is_a?(Array) && index(key)

      raise "cannot set [#{key}]: the field above it is not a hash"
    end
  end
end
