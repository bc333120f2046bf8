package eureka

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// DecodeInstance reads the document of one instance and fills in defaults. It checks only syntax and types;
// a server uses DecodeRegistration.
func (f Format) DecodeInstance(data []byte) (Instance, error) {
	var in Instance
	err := f.decode(data, "instance", func(d *decoder) error { return d.instance(&in) })
	return in, err
}

// DecodeApplication reads the document of one application.
func (f Format) DecodeApplication(data []byte) (Application, error) {
	var app Application
	err := f.decode(data, "application", func(d *decoder) error { return d.application(&app) })
	return app, err
}

// DecodeApplications reads a full list, a delta or the list of a VIP.
func (f Format) DecodeApplications(data []byte) (Applications, error) {
	var list Applications
	err := f.decode(data, "applications", func(d *decoder) error { return d.applications(&list) })
	return list, err
}

func (f Format) decode(data []byte, root string, read func(*decoder) error) error {
	r, err := f.newReader(data)
	if err != nil {
		return err
	}
	d, found := &decoder{reader: r, format: f}, 0
	err = r.document(func(name []byte) error {
		if !strings.EqualFold(string(name), root) {
			return r.skip()
		}
		found++
		return read(d)
	})
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil || found != 1:
		return fmt.Errorf(f.pick(`want a JSON document with one %q field`, "want an XML document with one <%s> element"), root)
	}
	return nil
}

type decoder struct {
	reader
	format Format
	lower  [32]byte // the name before the next value; every known one fits
}

// named is fields with each name in lower case, and with the name added to an error.
func (d *decoder) named(each func(lower []byte) error) error {
	return d.fields(func(name []byte) error {
		var written [len(d.lower)]byte
		n := copy(written[:], name)
		for i, c := range written[:n] {
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			d.lower[i] = c
		}
		if err := each(d.lower[:n]); err != nil {
			return fmt.Errorf("%q: %w", string(written[:n]), err)
		}
		return nil
	})
}

func (d *decoder) applications(list *Applications) error {
	return d.named(func(name []byte) error {
		switch string(name) {
		case "versions__delta":
			return number(d, &list.Version)
		case "apps__hashcode":
			return d.word(&list.Hash)
		case "application":
			return d.items(func() error {
				list.Apps = append(list.Apps, Application{})
				return d.application(&list.Apps[len(list.Apps)-1])
			})
		}
		return d.skip()
	})
}

func (d *decoder) application(app *Application) error {
	err := d.named(func(name []byte) error {
		switch string(name) {
		case "name":
			return d.word(&app.Name)
		case "instance":
			return d.items(func() error {
				app.Instances = append(app.Instances, Instance{})
				return d.instance(&app.Instances[len(app.Instances)-1])
			})
		}
		return d.skip()
	})
	app.Name = AppName(app.Name)
	return err
}

// word reads text without the spaces around it.
func (d *decoder) word(into *string) error {
	text, _, err := d.text()
	*into = strings.TrimSpace(text)
	return err
}

func number[T int32 | int64](d *decoder, into *T) error {
	text, _, err := d.text()
	if err != nil {
		return err
	}
	return parseNumber(text, into)
}

// parseNumber leaves into alone if text is blank.
func parseNumber[T int32 | int64](text string, into *T) error {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if errors.Is(err, strconv.ErrRange) || int64(T(n)) != n {
		return fmt.Errorf("%.40s is out of range", text)
	} else if err != nil {
		return fmt.Errorf("%.40q is not a whole number", text)
	}
	*into = T(n)
	return nil
}
