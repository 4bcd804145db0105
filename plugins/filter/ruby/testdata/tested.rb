def concurrency
  :shared
end

def register(params)
  @times = params.fetch('times')
end

def filter(event)
  return event if event.get('wrong')

  Array.new(@times) { |i| i.zero? ? event : event.clone.tap { |copy| copy.set('copy', i) } }
end

test 'it multiplies' do
  parameters { { 'times' => 3 } }
  in_event { { 'a' => 1 } }
  expect('three events') { |events| events.size == 3 }
end
