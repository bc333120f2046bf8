// Package fsmtest makes seeded sequences of commands for property tests.
package fsmtest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// Term is the term that the commands are for.
const Term = 3

// Churn makes commands for a few applications, one of them large.
type Churn struct {
	*rand.Rand
	clock  time.Duration
	issued uint64
}

// NewChurn returns a Churn that always makes the same commands for a seed.
func NewChurn(seed uint64) *Churn { return &Churn{Rand: rand.New(rand.NewPCG(seed, 0))} }

// Apps is the applications that commands are about.
var Apps = []string{"A", "B&\"C\"", "BIG", "D", "E"}

// Batch returns encoded commands. While growing, most register; otherwise most cancel.
func (c *Churn) Batch(size int, growing bool) (commands [][]byte) {
	for range size {
		c.issued++
		commands = append(commands, fsm.Encode(1_700_000_000_000+int64(c.issued), fsm.Actor{Via: "n1"}, c.command(growing)))
	}
	return commands
}

func (c *Churn) command(growing bool) fsm.Command {
	key := eureka.Key{App: "BIG", ID: fmt.Sprint("i-", c.IntN(700))}
	if c.IntN(3) == 0 {
		key = eureka.Key{App: Apps[c.IntN(len(Apps))], ID: fmt.Sprint("i-", c.IntN(40))}
	}
	status := eureka.Statuses[c.IntN(len(eureka.Statuses))]
	switch roll := c.IntN(100); {
	case roll < 3 || roll < 65 && growing:
		return &fsm.Register{Instance: eureka.Instance{
			App: key.App, ID: key.ID, HostName: "localhost", IPAddr: "127.0.0.1", Status: status, LastDirty: c.Int64N(5),
			DataCenter: eureka.DataCenter{Name: eureka.MyOwn}, Lease: eureka.Lease{Duration: 90},
			VIPAddress: fmt.Sprintf("v%d, v%d", c.IntN(3), c.IntN(3)), SecureVIPAddress: fmt.Sprint("v", c.IntN(2)),
		}}
	case roll < 75:
		return &fsm.Cancel{Key: key}
	case roll < 82:
		return &fsm.SetOverride{Key: key, Status: status}
	case roll < 88:
		return &fsm.DeleteOverride{Key: key, Status: status}
	case roll < 94:
		return &fsm.SetMetadata{Key: key, Metadata: eureka.NewMetadata(map[string]string{fmt.Sprint("k/", c.IntN(3)): fmt.Sprint("<", c.Int())})}
	case roll < 99:
		return &fsm.Expire{Term: Term, Serial: c.Uint64N(c.issued)}
	}
	c.clock += time.Second
	renewals := fsm.Renewals{Via: "n2"}
	for range 20 {
		renewals.Leases = append(renewals.Leases, fsm.Renewal{Serial: c.Uint64N(c.issued)})
	}
	return &fsm.LeaseSnapshot{Term: Term, Now: c.clock, TrimBefore: max(0, c.clock-8*time.Second), Renewals: []fsm.Renewals{renewals}}
}
