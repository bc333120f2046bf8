package server

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
	"example.com/eurekad/pack"
)

// A backup is a gzip stream of this line and a snapshot of the registry. Gzip's checksum and length cover both.
const backupMark = "eurekad backup\n"

// Backup returns a function that writes the registry as it is now, with every write that has been acknowledged.
func (s *Server) Backup() (func(io.Writer) error, error) {
	if err := s.node.Sync(); err != nil {
		return nil, err
	}
	snapshot := s.state.Snapshot()
	return func(to io.Writer) error {
		z := gzip.NewWriter(to)
		_, err := io.WriteString(z, backupMark)
		return cmp.Or(err, snapshot(pack.NewFrameWriter(z)), z.Close())
	}, nil
}

// ReadBackup reads and checks all of a backup.
func ReadBackup(from io.Reader) (*fsm.State, error) {
	state, err := readBackup(from)
	if errors.Is(err, pack.ErrNewerFormat) {
		return nil, invalidBackup{fmt.Errorf("the backup was %w", errors.Unwrap(err))}
	} else if err != nil {
		return nil, invalidBackup{fmt.Errorf("the backup is damaged, or is not one of eurekad's: %w", err)}
	}
	return state, nil
}

// invalidBackup is ErrInvalid without its words, since a command that reads a file has made no request.
type invalidBackup struct{ error }

func (e invalidBackup) Unwrap() []error { return []error{ErrInvalid, e.error} }

func readBackup(from io.Reader) (*fsm.State, error) {
	z, err := gzip.NewReader(from)
	if err != nil {
		return nil, err
	}
	r, state := bufio.NewReader(z), fsm.New()
	if mark, err := r.ReadSlice('\n'); string(mark) != backupMark {
		return nil, cmp.Or(err, errors.New("it does not begin as one"))
	}
	unreadable := state.Restore(pack.NewFrameReader(r))
	// The checksum, at the end, goes first: damage may look like a newer format.
	rest, err := io.Copy(io.Discard, r)
	if err = cmp.Or(err, unreadable); err != nil || rest > 0 {
		return nil, cmp.Or(err, errors.New("there is more after its end"))
	}
	for record := range state.Full().Pages.All() {
		if _, err := record.AsRegistration(); err != nil {
			return nil, fmt.Errorf("%q: %w", record.Key(), err)
		}
	}
	return state, nil
}

// Restore makes the registry's instances those of a backup, each with a fresh lease. It does so by ordinary writes,
// so revisions keep growing and watchers miss nothing. If it fails half-way, it can be run again.
func (s *Server) Restore(by fsm.Actor, backup *fsm.State) error {
	if err := s.Write(by, &fsm.MarkRestored{}); err != nil {
		return err
	}
	for _, page := range backup.Full().Pages {
		commands := make([]fsm.Command, len(page))
		for i, record := range page {
			in := record.Instance
			in.Lease.Duration = cmp.Or(in.Lease.Duration, eureka.DefaultLeaseDuration)
			commands[i] = &fsm.Restore{Instance: in, Reported: record.Reported}
		}
		if _, err := s.WriteAll(by, commands); err != nil {
			return err
		}
	}
	var others []fsm.Command
	for record := range s.state.Full().Pages.All() {
		if backup.Get(record.Key()) == nil {
			others = append(others, &fsm.Cancel{Key: record.Key()})
		}
	}
	_, err := s.WriteAll(by, append(others, &fsm.MarkRestored{}))
	return err
}
