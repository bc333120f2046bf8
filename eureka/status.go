package eureka

import (
	"fmt"
	"strconv"
	"strings"
)

// Status is an instance's readiness for traffic.
type Status uint8

// The statuses. Their numbers are stored on disk.
const (
	Unknown Status = iota
	Up
	Down
	Starting
	OutOfService
)

var statusNames = [...]string{"UNKNOWN", "UP", "DOWN", "STARTING", "OUT_OF_SERVICE"}

// Statuses lists every status in alphabetical order, the order of a hash.
var Statuses = [...]Status{Down, OutOfService, Starting, Unknown, Up}

// ParseStatus reads a status in any letter case. With an error it returns Unknown.
func ParseStatus(text string) (Status, error) {
	if i := indexFold(statusNames[:], text); i >= 0 {
		return Status(i), nil
	}
	return Unknown, fmt.Errorf("%.40q is not a status: use UP, DOWN, STARTING, OUT_OF_SERVICE or UNKNOWN", text)
}

// Valid reports whether s is one of Statuses.
func (s Status) Valid() bool { return int(s) < len(statusNames) }

// String returns the status as it is on the wire.
func (s Status) String() string {
	if !s.Valid() {
		s = Unknown
	}
	return statusNames[s]
}

// MarshalText lets a Status stand in JSON documents and logs under its name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is ParseStatus.
func (s *Status) UnmarshalText(text []byte) (err error) {
	*s, err = ParseStatus(string(text))
	return err
}

// Action is the kind of an instance's last change.
type Action uint8

// The actions. Their numbers are stored on disk.
const (
	Added Action = iota
	Modified
	Deleted
)

var actionNames = [...]string{"ADDED", "MODIFIED", "DELETED"}

// String returns the action as it is on the wire.
func (a Action) String() string { return actionNames[min(a, Deleted)] }

// Counts is a number of instances for each Status.
type Counts [len(statusNames)]int

// Hash returns the apps__hashcode of a registry with these counts, such as DOWN_1_UP_2_.
func (c Counts) Hash() string {
	b := make([]byte, 0, 64)
	for _, s := range Statuses {
		if c[s] > 0 {
			b = append(append(b, s.String()...), '_')
			b = append(strconv.AppendInt(b, int64(c[s]), 10), '_')
		}
	}
	return string(b)
}

// Total returns the number of instances of any status.
func (c Counts) Total() (n int) {
	for _, count := range c {
		n += count
	}
	return n
}

// indexFold finds text among names, whatever its letter case and the spaces around it.
func indexFold(names []string, text string) int {
	text = strings.TrimSpace(text)
	for i, name := range names {
		if strings.EqualFold(name, text) {
			return i
		}
	}
	return -1
}
