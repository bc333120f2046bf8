package httpapi

import (
	"net/http"
	"slices"
	"strconv"

	"example.com/eurekad/eureka"
)

// Number returns a parameter that is a whole number from least to most, or otherwise if it is not given.
func (c *Call) Number(name string, least, most, otherwise int) (int, error) {
	text := c.Query(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, Errorf(http.StatusBadRequest, "the %s parameter is %.40q, want a number from %d to %d", name, text, least, most)
	}
	return n, nil
}

// Apps returns the applications that the app parameters name, in order and each once.
func (c *Call) Apps() (apps []string) {
	for _, app := range c.Request.URL.Query()["app"] {
		if app = eureka.AppName(app); app != "" {
			apps = append(apps, app)
		}
	}
	slices.Sort(apps)
	return slices.Compact(apps)
}

// Status returns the status parameter, and whether it is given.
func (c *Call) Status() (status eureka.Status, given bool, err error) {
	text := c.Query("status")
	if text == "" {
		return 0, false, nil
	}
	if status, err = eureka.ParseStatus(text); err != nil {
		return 0, false, Errorf(http.StatusBadRequest, "the status parameter: %w", err)
	}
	return status, true, nil
}
