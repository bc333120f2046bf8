//go:build browser

package observe

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/eurekad/test/harness"
)

// tab is a page in a browser of its own. An exception or a breach of the content security policy fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	harness.Check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1440, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("host-resolver-rules", "MAP *.example.com 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	browser, quit := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(browser)
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				t.Errorf("the page says: %s", m)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		quit()
		reading.Wait()
	})
	page := &tab{t, ctx}
	page.do(chromedp.Navigate(url))
	return page
}

func run[T any](page *tab, action chromedp.Action[T]) T {
	page.t.Helper()
	ctx, cancel := context.WithTimeout(page.ctx, 2*harness.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	harness.Check(page.t, err)
	return result
}

func (page *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	page.t.Helper()
	run(page, chromedp.Steps(steps...))
}

// value returns what an expression comes to, as text.
func (page *tab) value(format string, args ...any) string {
	page.t.Helper()
	return run(page, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
}

func (page *tab) visit(fragment string) { page.value("location.hash = %q", fragment) }

func (page *tab) await(want, format string, args ...any) {
	page.t.Helper()
	harness.Eventually(page.t, func() error {
		time.Sleep(30 * time.Millisecond)
		return differ(page.value(format, args...), want)
	})
}

// see waits until an element shows every one of some texts.
func (page *tab) see(selector string, texts ...string) {
	page.t.Helper()
	harness.Eventually(page.t, func() error {
		shown := page.value("document.querySelector(%q)?.innerText", selector)
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("%s does not show %q, but:\n%s", selector, text, shown)
			}
		}
		return nil
	})
}

func (page *tab) count(selector string, want int) {
	page.t.Helper()
	page.await(fmt.Sprint(want), "document.querySelectorAll(%q).length", selector)
}

func (page *tab) click(selector string) {
	page.t.Helper()
	page.do(chromedp.Click(chromedp.CSS(selector)))
}

func (page *tab) press(keys string) {
	page.t.Helper()
	page.do(chromedp.KeyEvent(keys))
}

// search types a slash, and then some text. The slash is one event, as from a keyboard: press would send its
// character even though the page has taken the key.
func (page *tab) search(text string) {
	page.t.Helper()
	_, err := chromedp.Call(page.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	harness.Check(page.t, err)
	page.press(text)
}
