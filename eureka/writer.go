package eureka

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// writer appends fields in either format, so that an instance's layout is written down once.
// In JSON every field is followed by a comma, which the end of its object overwrites.
type writer struct {
	b    []byte
	json bool
}

func (w *writer) add(a, b, c string) { w.b = append(append(append(w.b, a...), b...), c...) }

func (w *writer) open(name string) {
	if w.json {
		w.add(`"`, name, `":`)
	} else {
		w.add("<", name, ">")
	}
}

func (w *writer) close(name string) {
	if w.json {
		w.b = append(w.b, ',')
	} else {
		w.add("</", name, ">")
	}
}

func (w *writer) value(text string) {
	if w.json {
		w.b, _ = jsontext.AppendQuote(w.b, text) // The only error is bad UTF-8, which is replaced.
	} else {
		w.b = appendXMLText(w.b, text)
	}
}

func (w *writer) text(name, value string) {
	w.open(name)
	w.value(value)
	w.close(name)
}

// entry is text for a name that a user chose.
func (w *writer) entry(key, value string) {
	if !w.json {
		w.text(escapeXMLName(key), value)
		return
	}
	w.value(key)
	w.b = append(w.b, ':')
	w.value(value)
	w.close(key)
}

func (w *writer) number(name string, n int64) {
	w.open(name)
	w.b = strconv.AppendInt(w.b, n, 10)
	w.close(name)
}

func (w *writer) quotedNumber(name string, n int64) {
	if !w.json {
		w.number(name, n)
		return
	}
	w.add(`"`, name, `":"`)
	w.b = append(strconv.AppendInt(w.b, n, 10), `",`...)
}

func (w *writer) port(name string, p Port) {
	if w.json {
		w.add(`"`, name, `":{"$":`)
		w.b = strconv.AppendInt(w.b, int64(p.Number), 10)
		w.add(`,"@enabled":"`, strconv.FormatBool(p.Enabled), `"}`)
	} else {
		w.add("<", name, ` enabled="`)
		w.add(strconv.FormatBool(p.Enabled), `">`, "")
		w.b = strconv.AppendInt(w.b, int64(p.Number), 10)
	}
	w.close(name)
}

// object starts a field that has fields, with a Java class name if class is not empty.
func (w *writer) object(name, class string) {
	switch {
	case w.json:
		w.add(`"`, name, `":{`)
		if class != "" {
			w.add(`"@class":"`, class, `",`)
		}
	case class != "":
		w.add("<", name, ` class="`)
		w.add(class, `">`, "")
	default:
		w.open(name)
	}
}

// end finishes what object started.
func (w *writer) end(name string) {
	w.endObject(name)
	if w.json {
		w.close(name)
	}
}

func (w *writer) endObject(name string) {
	switch last := len(w.b) - 1; {
	case !w.json:
		w.close(name)
	case w.b[last] == ',':
		w.b[last] = '}'
	default:
		w.b = append(w.b, '}')
	}
}
