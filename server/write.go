package server

import (
	"cmp"
	"fmt"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

// Write commits one command, which the caller has validated.
func (s *Server) Write(by fsm.Actor, command fsm.Command) error {
	results, err := s.node.Write(s.encode(by, command))
	if err != nil {
		return err
	}
	return resultError(results[0])
}

// maxWriteBytes is how much WriteAll puts in one entry, so that other writes get their turn.
const maxWriteBytes = 128 << 10

// WriteAll commits many commands in order, and returns the outcome of each. After an error of its own,
// some of them may have taken effect.
func (s *Server) WriteAll(by fsm.Actor, commands []fsm.Command) (outcomes []error, err error) {
	for len(outcomes) < len(commands) {
		var batch [][]byte
		for size, rest := 0, commands[len(outcomes):]; size < maxWriteBytes && len(batch) < len(rest); {
			batch = append(batch, s.encode(by, rest[len(batch)]))
			size += len(batch[len(batch)-1])
		}
		results, err := s.node.Write(batch...)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			outcomes = append(outcomes, resultError(result))
		}
	}
	return outcomes, nil
}

func (s *Server) encode(by fsm.Actor, command fsm.Command) []byte {
	by.Via = cmp.Or(by.Via, s.config.Cluster.ID)
	return fsm.Encode(time.Now().UnixMilli(), by, command)
}

func resultError(result fsm.Result) error {
	switch result {
	case fsm.Done:
		return nil
	case fsm.NotFound:
		return ErrNotFound
	case fsm.TooLarge:
		return fmt.Errorf("%w: the metadata would pass its limit of %d keys or %d bytes", ErrInvalid, eureka.MaxMetadataEntries, eureka.MaxMetadataBytes)
	}
	return fmt.Errorf("%w: the leader could not read it", ErrInvalid)
}
