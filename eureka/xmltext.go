package eureka

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// Named entities, as stock writes them: Prometheus hands metadata to relabel rules undecoded.
var xmlEntities = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&apos;", '\r': "&#xd;"}

func appendXMLText(b []byte, text string) []byte {
	start := 0
	for i := range len(text) {
		if entity := xmlEntities[text[i]]; entity != "" {
			b = append(append(b, text[start:i]...), entity...)
			start = i + 1
		}
	}
	return append(b, text[start:]...)
}

// escapeXMLName turns a metadata key into an element's name as XStream does: _ is __, $ is _-, and each
// UTF-16 unit of any other illegal character is _. and four hex digits.
func escapeXMLName(key string) string {
	var b []byte
	start := 0
	for i, r := range key {
		if isXMLNameRune(r, i == 0) {
			continue
		}
		b = append(b, key[start:i]...)
		_, size := utf8.DecodeRuneInString(key[i:])
		start = i + size
		switch r {
		case '_':
			b = append(b, "__"...)
		case '$':
			b = append(b, "_-"...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, "_.%04x", unit)
			}
		}
	}
	if start == 0 {
		return key
	}
	return string(b) + key[start:]
}

// knownNames remembers encoding/xml's verdict on a rune. It owns the table of letters, and does not export it.
var knownNames sync.Map

// isXMLNameRune says no to a colon, which stock lets through: parsers take it for an unbound namespace.
func isXMLNameRune(r rune, first bool) bool {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z':
		return true
	case r < utf8.RuneSelf:
		return !first && ('0' <= r && r <= '9' || r == '-' || r == '.')
	case r >= utf8.RuneError:
		return false
	}
	element := "<a" + string(r) + "/>"
	if first {
		element = "<" + string(r) + "/>"
	}
	legal, known := knownNames.Load(element)
	if !known {
		legal = xml.Unmarshal([]byte(element), new(struct{})) == nil
		knownNames.Store(element, legal)
	}
	return legal == true
}

var xmlNameEscape = regexp.MustCompile(`__|_-|(_\.[0-9a-fA-F]{4})+`)

// unescapeXMLName is the inverse of escapeXMLName. An underscore that starts no escape is itself.
func unescapeXMLName(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	return xmlNameEscape.ReplaceAllStringFunc(name, func(escape string) string {
		switch escape {
		case "__":
			return "_"
		case "_-":
			return "$"
		}
		var units []uint16
		for digits := range strings.SplitSeq(escape[len("_."):], "_.") {
			unit, _ := strconv.ParseUint(digits, 16, 16) // The pattern has checked the digits.
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
