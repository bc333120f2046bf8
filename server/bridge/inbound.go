package bridge

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/server"
)

const (
	// lateLimit is how late a cancel or an override may come: Eureka keeps trying for 30 s.
	lateLimit = time.Minute
	// checkTimeout is how long a batch waits for the peers' word on doubtful items.
	checkTimeout = time.Second
)

// Receive applies one of Eureka's batches, and answers each item. After an error Eureka must send it all again.
//
// Items come more than once, if Eureka lists several of our nodes or has timed out, and may come late and out of order.
func (b *Bridge) Receive(ctx context.Context, by fsm.Actor, mayWrite func(app string) bool, items []eureka.BatchItem) ([]eureka.BatchResult, error) {
	if _, err := b.server.Read(server.Strict); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, checkTimeout)
	defer stop()
	by.Via = viaBatch
	results := make([]eureka.BatchResult, len(items))
	// An instance's second item is judged only when its first has taken effect.
	var rounds [][]step
	count := map[eureka.Key]int{}
	for i, item := range items {
		if !mayWrite(item.Key.App) {
			results[i].Status = http.StatusForbidden
			continue
		}
		n := count[item.Key]
		if count[item.Key]++; n == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[n] = append(rounds[n], step{BatchItem: item, result: &results[i]})
	}
	for _, round := range rounds {
		if err := b.receiveRound(ctx, by, round); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// step is one item, with what is to be done for it: a command, a heartbeat or nothing.
type step struct {
	eureka.BatchItem
	result    *eureka.BatchResult
	command   fsm.Command
	heartbeat *server.Heartbeat
	doubtful  bool // the command may be from an earlier life of the instance
}

func (b *Bridge) receiveRound(ctx context.Context, by fsm.Actor, round []step) error {
	var checks sync.WaitGroup
	for i := range round {
		s := &round[i]
		known := b.know(s.Key)
		if s.result.Status = s.plan(known, time.Now()); s.doubtful {
			checks.Go(func() {
				if !b.confirm(ctx, s.Call, known) {
					s.command = nil
				}
			})
		}
	}
	checks.Wait()

	var commands []fsm.Command
	var heartbeats []server.Heartbeat
	var written, beating []*eureka.BatchResult
	for _, s := range round {
		if s.command != nil {
			commands, written = append(commands, s.command), append(written, s.result)
		} else if s.heartbeat != nil {
			heartbeats, beating = append(heartbeats, *s.heartbeat), append(beating, s.result)
		}
	}
	outcomes, err := b.server.WriteAll(by, commands)
	if noteMisses(written, outcomes); err != nil || len(heartbeats) == 0 {
		return err
	}
	outcomes, err = b.server.RenewAll(heartbeats)
	noteMisses(beating, outcomes)
	return err
}

func noteMisses(results []*eureka.BatchResult, outcomes []error) {
	for i, err := range outcomes {
		if errors.Is(err, server.ErrNotFound) {
			*results[i] = eureka.BatchResult{Status: http.StatusNotFound}
		}
	}
}

// plan decides what to do for the item, and returns its status if that succeeds.
func (s *step) plan(k knowledge, now time.Time) int {
	switch s.Call {
	case eureka.CallRegister:
		return s.planRegister(k, now)
	case eureka.CallHeartbeat, eureka.CallCancel, eureka.CallSetOverride, eureka.CallDeleteOverride:
	default:
		return http.StatusBadRequest
	}
	if k.record == nil {
		return http.StatusNotFound
	}
	switch s.Call {
	case eureka.CallHeartbeat:
		return s.planHeartbeat(k)
	case eureka.CallCancel:
		// Spring registers as DOWN just before it cancels.
		s.doubtful = k.record.Status != eureka.Down && now.Sub(time.UnixMilli(k.reborn)) < lateLimit
		s.command = &fsm.Cancel{Key: s.Key}
	case eureka.CallSetOverride:
		if s.Status != k.record.Status { // Otherwise Eureka stores none either.
			s.command = &fsm.SetOverride{Key: s.Key, Status: s.Status, LastDirty: s.LastDirty}
		}
	default:
		s.command = deleteOverride(s.Key, s.Status, s.LastDirty)
	}
	return http.StatusOK
}

func deleteOverride(key eureka.Key, shown eureka.Status, lastDirty int64) fsm.Command {
	if shown == eureka.Unknown { // Eureka waits for the instance to register again. We know what it reported.
		shown = eureka.OutOfService
	}
	return &fsm.DeleteOverride{Key: key, Status: shown, LastDirty: lastDirty}
}

func (s *step) planHeartbeat(k knowledge) int {
	older := s.LastDirty != 0 && s.LastDirty < k.record.LastDirty
	if !older {
		// Under an override, the status is not the instance's own.
		s.heartbeat = &server.Heartbeat{Key: s.Key, Via: viaBatch, LastDirty: s.LastDirty, Status: s.Status,
			HasStatus: s.Status != eureka.Unknown && s.Override == eureka.Unknown}
		return http.StatusOK
	}
	if !k.ours { // For one that has moved here, it is from its last life.
		s.heartbeat = &server.Heartbeat{Key: s.Key, Via: viaBatch}
	}
	s.result.Instance = new(k.record.Current())
	return http.StatusConflict
}

func (s *step) planRegister(k knowledge, now time.Time) int {
	if s.Instance == nil || s.Instance.Key() != s.Key {
		return http.StatusBadRequest
	}
	in, err := asReported(s.Instance)
	if now.Sub(time.UnixMilli(k.overrode)) < lateLimit { // It may carry the override that was just deleted here.
		in.Override = eureka.Unknown
	}
	overtaken := k.record == nil && k.mayHaveOvertaken(&in, now)
	switch {
	case err != nil:
		return http.StatusBadRequest
	case s.Instance.Action == eureka.Deleted: // Eureka encodes it when it sends it, and has removed it by now.
	case overtaken && s.Instance.LastUpdated < k.left-batchingDelay.Milliseconds():
	case k.record != nil && in.LastDirty < k.record.LastDirty && k.ours:
	case k.record != nil && k.record.Reported == in.Status && k.record.Status == s.Instance.Status && sameContent(&k.record.Instance, &in):
		s.heartbeat = &server.Heartbeat{Key: s.Key, Via: viaBatch}
	default:
		s.command, s.doubtful = &fsm.Adopt{Register: fsm.Register{Instance: in}, Seen: k.seen}, overtaken
	}
	return http.StatusOK
}

// mayHaveOvertaken reports whether a cancel was so recent that this registration may have been on its way.
// Eureka holds a heartbeat, and then the registration that our 404 asks for, for up to an interval each.
func (n note) mayHaveOvertaken(in *eureka.Instance, now time.Time) bool {
	inFlight := max(2*time.Duration(in.Lease.RenewalInterval)*time.Second, 10*time.Second)
	return n.cancelled && now.Sub(time.UnixMilli(n.left)) < inFlight && in.LastDirty <= n.lastDirty
}

// confirm asks the peers whether a doubtful registration or cancel is the instance's last word. It is alive if all that
// answer hold it. If none answers, a registration is refused, and so is a cancel of an instance that renews here.
func (b *Bridge) confirm(ctx context.Context, call eureka.Call, k knowledge) bool {
	var held, lacked atomic.Bool
	var looks sync.WaitGroup
	for _, peer := range b.config.Peers {
		looks.Go(func() {
			if seen, err := peer.look(ctx, k.key); seen != nil {
				held.Store(true)
			} else if err == nil {
				lacked.Store(true)
			}
		})
	}
	looks.Wait()
	alive := !lacked.Load() && (held.Load() || k.ours)
	return alive == (call == eureka.CallRegister)
}
