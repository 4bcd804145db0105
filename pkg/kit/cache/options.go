package cache

import "time"

// Options are those of a filter that can keep its server's answers.
type Options struct {
	CacheSize       int           `default:"0" min:"0" desc:"How many answers are kept, within 32 MiB. With 0, the server is asked for each event."`
	CacheExpiration time.Duration `default:"5s" unit:"s" desc:"How long an answer is kept."`
}

// NewAnswers returns the cache that the options ask for, from the text of a question to that of its answer.
func (o Options) NewAnswers() *Cache[string, string] {
	return Expiring[string, string](o.CacheSize, o.CacheExpiration)
}

// Expiring is [New] for a lifetime that users set, to whom 0 means that nothing is kept.
func Expiring[K comparable, V any](maxEntries int, lifetime time.Duration) *Cache[K, V] {
	if lifetime == 0 {
		maxEntries = 0
	}
	return New[K, V](maxEntries, lifetime)
}
