package dashboard

import (
	"embed"
	"net/http"
	"path"

	"example.com/eurekad/httpapi"
)

//go:embed page/*.html page/*.js page/*.css page/*.svg
var page embed.FS

// policy lets the page run and fetch only what this node serves. With trusted types and no policy to make them,
// no string can become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// mediaTypes stands in for the system's table, which on some machines calls a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// index serves the page only beside eureka/, because all its URLs are relative. So are the redirects that lead there,
// which keeps any prefix that a proxy adds.
func index(basePath string) func(*httpapi.Call) error {
	return func(c *httpapi.Call) error {
		switch c.Request.URL.Path {
		case basePath + "/":
			return sendFile(c, "index.html")
		case basePath:
			c.Writer.Header().Set("Location", "./"+path.Base(basePath)+"/")
		default:
			c.Writer.Header().Set("Location", "."+basePath+"/")
		}
		return c.Start(http.StatusFound)
	}
}

func sendFile(c *httpapi.Call, name string) error {
	data, err := page.ReadFile("page/" + name)
	if err != nil {
		return httpapi.Errorf(http.StatusNotFound, "no such file")
	}
	header := c.Writer.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache") // or an upgrade would mix old modules with new
	return c.Send(http.StatusOK, mediaTypes[path.Ext(name)], data)
}
