package httpapi

import (
	"iter"
	"net/http"
	"strconv"
	"strings"

	"example.com/eurekad/eureka"
)

// preferences yields the items of an Accept or Accept-Encoding header in lower case, each with its weight.
func preferences(values []string) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, value := range values {
			for item := range strings.SplitSeq(strings.ToLower(value), ",") {
				name, parameters, _ := strings.Cut(item, ";")
				weight := 1.0
				for parameters != "" {
					var parameter string
					parameter, parameters, _ = strings.Cut(parameters, ";")
					if q, found := strings.CutPrefix(strings.TrimSpace(parameter), "q="); found {
						weight, _ = strconv.ParseFloat(q, 64)
					}
				}
				if name = strings.TrimSpace(name); name != "" && !yield(name, weight) {
					return
				}
			}
		}
	}
}

// formatOf returns the format that a media type names, such as text/xml or application/vnd.x+json.
func formatOf(mediaType string) (eureka.Format, bool) {
	switch mediaType[strings.LastIndexAny(mediaType, "/+")+1:] {
	case "json":
		return eureka.JSON, true
	case "xml":
		return eureka.XML, true
	}
	return 0, false
}

var errNotAcceptable = Errorf(http.StatusNotAcceptable, "replies are application/json or application/xml")

// replyFormat is JSON if that is asked for by name, and XML is not preferred. Otherwise it is XML.
func (c *Call) replyFormat() (eureka.Format, error) {
	var named [2]float64
	anything, stated := false, false
	for mediaType, weight := range preferences(c.Request.Header["Accept"]) {
		if format, known := formatOf(mediaType); known {
			named[format] = max(named[format], weight)
		}
		stated, anything = true, anything || weight > 0 && (mediaType == "*/*" || mediaType == "application/*" || mediaType == "*")
	}
	switch {
	case named[eureka.JSON] > 0 && named[eureka.JSON] >= named[eureka.XML]:
		return eureka.JSON, nil
	case named[eureka.XML] > 0 || anything || !stated:
		return eureka.XML, nil
	}
	return 0, errNotAcceptable
}

func (c *Call) acceptsGzip() bool {
	for coding, weight := range preferences(c.Request.Header["Accept-Encoding"]) {
		if coding == "gzip" {
			return weight > 0
		}
	}
	return false
}

func (c *Call) wantsCompact() bool { return strings.EqualFold(c.header("X-Eureka-Accept"), "compact") }
