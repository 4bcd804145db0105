package codec

import (
	"fmt"
	"sync"

	"github.com/google/uuid"
)

// Names gives whole files names that no process gives again. The zero Names is ready, and safe for concurrent use.
type Names struct {
	mu    sync.Mutex
	id    string
	count int
}

// Next returns <stem>-<uuid>-<n><extension>.
func (n *Names) Next(stem, extension string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.id == "" {
		n.id = uuid.NewString()
	}
	n.count++
	return fmt.Sprintf("%s-%s-%d%s", stem, n.id, n.count-1, extension)
}
