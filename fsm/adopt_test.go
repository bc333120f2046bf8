package fsm_test

import (
	"slices"
	"testing"

	"example.com/eurekad/eureka"
	"example.com/eurekad/fsm"
)

func TestAnAdoptionIsVoidAfterACancelThatItHadNotSeen(t *testing.T) {
	register := fsm.Register{Instance: eureka.Instance{App: "A", ID: "1", Status: eureka.Up}}
	var commands [][]byte
	for _, c := range []fsm.Command{
		&fsm.Adopt{Register: register}, &fsm.Cancel{Key: register.Instance.Key()},
		&fsm.Adopt{Register: register, Seen: 1}, &fsm.Adopt{Register: register, Seen: 2},
	} {
		commands = append(commands, fsm.Encode(1, fsm.Actor{}, c))
	}
	if got, _, err := fsm.New().Apply(1, commands); err != nil || !slices.Equal(got, []fsm.Result{fsm.Done, fsm.Done, fsm.NotFound, fsm.Done}) {
		t.Errorf("the results are %v, %v", got, err)
	}
}
