package fsm

import (
	"cmp"
	"strings"

	"example.com/eurekad/eureka"
	"example.com/eurekad/pack"
)

// Register adds or replaces an instance, and starts its lease. The instance is as AsRegistration returns it.
type Register struct{ Instance eureka.Instance }

func (r *Register) layout(c *pack.Codec) { instanceLayout(c, &r.Instance) }

func (r *Register) apply(s *step) Result {
	next := &Record{Instance: r.Instance, Reported: r.Instance.Status}
	old := s.byID.get(next.Key())
	if old != nil && next.LastDirty != 0 && next.LastDirty < old.LastDirty {
		*next = *old // It was overtaken on its way, so it is only a sign of life.
		return s.startLease(Registered, "an older registration than the stored one", old, next)
	}
	detail := ""
	next.LastDirty = cmp.Or(next.LastDirty, s.time)
	if old != nil {
		detail = "again"
		next.LastDirty = max(next.LastDirty, old.LastDirty)
		next.Override = cmp.Or(old.Override, next.Override)
		next.Lease.ServiceUp = old.Lease.ServiceUp
	}
	// An instance that says it cannot serve is believed, whatever an operator said.
	if next.Override != eureka.Unknown && (next.Reported == eureka.Up || next.Reported == eureka.OutOfService) {
		next.Status = next.Override
	}
	return s.startLease(Registered, detail, old, next)
}

// startLease commits a new registration. Its new serial voids any expiry that is on its way.
func (s *step) startLease(kind Kind, detail string, old, next *Record) Result {
	next.Serial, next.Action = s.revision+1, eureka.Added
	next.Lease.Registered, next.Lease.Renewed = s.time, s.time
	next.renewal = &renewal{clock: s.Now, via: s.actor.Via}
	next.renewal.wall.Store(s.time)
	s.noteUp(next)
	return s.commit(kind, detail, old, next)
}

func (s *step) noteUp(next *Record) {
	if next.Status == eureka.Up && next.Lease.ServiceUp == 0 {
		next.Lease.ServiceUp = s.time
	}
}

// Cancel removes an instance, and its override with it.
type Cancel struct{ Key eureka.Key }

func (r *Cancel) layout(c *pack.Codec) { keyLayout(c, &r.Key) }

func (r *Cancel) apply(s *step) Result { return s.remove(Cancelled, "", s.byID.get(r.Key)) }

func (s *step) remove(kind Kind, detail string, old *Record) Result {
	if old == nil {
		return NotFound
	}
	next := *old
	next.Action, next.Lease.Renewed, next.Lease.Evicted, next.renewal = eureka.Deleted, old.Renewed(), s.time, nil
	return s.commit(kind, detail, old, &next)
}

// SetOverride makes an instance show a status until the override is deleted or the registration ends.
type SetOverride struct {
	Key       eureka.Key
	Status    eureka.Status
	LastDirty int64 // adopted if it is newer
}

func (r *SetOverride) layout(c *pack.Codec) {
	keyLayout(c, &r.Key)
	statusLayout(c, &r.Status)
	pack.Int(c, &r.LastDirty)
}

func (r *SetOverride) apply(s *step) Result {
	old := s.byID.get(r.Key)
	if old == nil {
		return NotFound
	}
	return s.setStatus(Overridden, old, r.Status, r.Status, r.LastDirty)
}

func (s *step) setStatus(kind Kind, old *Record, status, override eureka.Status, lastDirty int64) Result {
	next := *old
	next.Status, next.Override, next.Action = status, override, eureka.Modified
	next.LastDirty = max(next.LastDirty, lastDirty)
	s.noteUp(&next)
	return s.commit(kind, "", old, &next)
}

// DeleteOverride ends an override. Without one it changes nothing.
type DeleteOverride struct {
	Key eureka.Key
	// Status is shown until the instance next registers. OutOfService, as Spinnaker sends, means the reported status.
	Status    eureka.Status
	LastDirty int64 // adopted if it is newer
}

func (r *DeleteOverride) layout(c *pack.Codec) { (*SetOverride)(r).layout(c) }

func (r *DeleteOverride) apply(s *step) Result {
	old, status := s.byID.get(r.Key), r.Status
	switch {
	case old == nil:
		return NotFound
	case old.Override == eureka.Unknown:
		return Done
	case status == eureka.OutOfService:
		status = old.Reported
	}
	return s.setStatus(OverrideDeleted, old, status, eureka.Unknown, r.LastDirty)
}

// SetMetadata merges entries into an instance's metadata, until it next registers.
type SetMetadata struct {
	Key      eureka.Key
	Metadata eureka.Metadata // must pass Check
}

func (r *SetMetadata) layout(c *pack.Codec) {
	keyLayout(c, &r.Key)
	metadataLayout(c, &r.Metadata)
}

func (r *SetMetadata) apply(s *step) Result {
	old := s.byID.get(r.Key)
	if old == nil {
		return NotFound
	}
	next := *old
	next.Metadata, next.Action = old.Metadata.Merge(r.Metadata), eureka.Added // Stock registers the result.
	if next.Metadata.Check() != nil {
		return TooLarge
	}
	// History names the keys only: values may be secrets.
	var keys strings.Builder
	for key := range r.Metadata.All() {
		if keys.WriteString(", "); keys.Len()+len(key) > maxDetail {
			keys.WriteString("…")
			break
		}
		keys.WriteString(key)
	}
	return s.commit(MetadataChanged, strings.TrimPrefix(keys.String(), ", "), old, &next)
}

// Restore puts in an instance from a backup, as it was, with a fresh lease.
type Restore struct {
	Instance eureka.Instance
	Reported eureka.Status
}

func (r *Restore) layout(c *pack.Codec) {
	instanceLayout(c, &r.Instance)
	statusLayout(c, &r.Reported)
}

func (r *Restore) apply(s *step) Result {
	next := &Record{Instance: r.Instance, Reported: r.Reported}
	return s.startLease(Registered, "from a backup", s.byID.get(next.Key()), next)
}

// MarkRestored notes that clients may hold instances that this registry never knew, and so cannot list as deleted.
type MarkRestored struct{}

func (*MarkRestored) layout(*pack.Codec) {}

func (*MarkRestored) apply(s *step) Result {
	s.restored, s.restoredAt = true, s.Now
	return Done
}
