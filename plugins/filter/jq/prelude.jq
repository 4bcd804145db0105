# gojq prefers its built-in functions to those written in Go, but not to these.

# Nothing depends on the host's clock or zone.
def now: _now;
def localtime: gmtime;
def strflocaltime(format): strftime(format);
def strptime(format): _strptime(format);

# These are several times faster in Go.
def _to_any_entries: to_entries;
def _from_any_entries: from_entries;
def to_entries: _to_entries // _to_any_entries;
def from_entries: _from_entries // _from_any_entries;
def with_entries(f): to_entries | map(f) | from_entries;

# The guards; see guard in expression.go.
def _times(l; r): r as $r | l as $l | _check_repeat($l; $r) | $l * $r;
def _within_reach(f): path(f) as $path | _check_reach($path) | getpath($path);
def _update_times(f; r): r as $r | _within_reach(f) |= _times(.; $r);
def _setpath(path; value): setpath(path; value);
def setpath(path; value): _setpath(path as $path | _check_reach($path) | $path; value);
.
