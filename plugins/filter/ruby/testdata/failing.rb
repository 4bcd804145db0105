def filter(_event) = []

test 'it passes events' do
  in_event { { 'a' => 1 } }
  expect('one event') { |events| events.size == 1 }
end
