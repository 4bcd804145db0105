package node

// WarnOfLoss logs and counts a sign that events may be gone. A loss that is certain takes [Output.Fail].
func (o *Output) WarnOfLoss(what string, reason error) {
	o.warnOfLoss(what, reason)
}

// WarnOfLoss logs and counts a sign that events may be gone, although the destination has taken them.
func (d *Delivery) WarnOfLoss(what string, reason error) {
	d.reporter.warnOfLoss(what, reason)
}

func (r *reporter) warnOfLoss(what string, reason error) {
	r.counters.add(Tally{LossWarnings: 1})
	r.warn(what, reason)
}
