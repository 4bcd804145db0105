package database

// scope is a statement, or a pair of parentheses in it.
type scope struct {
	outer *scope
	// givesRows says that the result's rows come from here. A lookup for each row does not count.
	givesRows            bool
	inFrom, hasParameter bool
	limit                string
}

// open starts the parentheses that follow a word.
func (s *scope) open(previous string) *scope {
	switch previous {
	case "", "(", "FROM", "JOIN", "AS", "MATERIALIZED", "UNION", "ALL", "DISTINCT", "INTERSECT", "IN", "ANY":
		return &scope{outer: s, givesRows: s.givesRows}
	}
	return &scope{outer: s, givesRows: s.givesRows && s.inFrom && previous == ","}
}

func (s *scope) close() *scope {
	s.outer.hasParameter = s.outer.hasParameter || s.hasParameter
	return s.outer
}

// cut returns the scope's limit, if that can keep rows from the result.
func (s *scope) cut() string {
	if s.givesRows || s.hasParameter {
		return s.limit
	}
	return ""
}
