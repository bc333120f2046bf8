package fsm

import (
	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
)

// Adopt is a Register that rests on another registry's word. It is void if the instance has been removed since the
// revision at which that word was weighed, so that it can never undo a cancel that it did not know of.
type Adopt struct {
	Register
	Seen uint64
}

func (r *Adopt) layout(c *pack.Codec) {
	r.Register.layout(c)
	pack.Int(c, &r.Seen)
}

func (r *Adopt) apply(s *step) Result {
	ended := s.recent.Find(&Record{Instance: eureka.Instance{App: r.Instance.App, ID: r.Instance.ID, Action: eureka.Deleted}})
	if ended != nil && ended.Revision > r.Seen {
		return NotFound
	}
	return r.Register.apply(s)
}

// OldVia returns what the instance was renewed through before the change, or "".
// Only the goroutine that applies commands may call it.
func (c *Change) OldVia() string {
	if c.Old == nil {
		return ""
	}
	return c.Old.renewal.via
}
