package cli

import "time"

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func ago(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return max(0, time.Since(t)).Round(time.Second).String() + " ago"
}
