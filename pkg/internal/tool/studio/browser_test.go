package studio

import (
	"context"
	"encoding/base64"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/numastash/numastash/pkg/nodetest"
)

type chromium struct{ ctx context.Context }

// tab is the page in Chromium.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// startChromium starts a browser that can find no host but loopback.
func startChromium(t testing.TB) chromium {
	t.Helper()
	nodetest.Needs(t, "chromium")
	path, err := exec.LookPath("chromium")
	check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1400, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true))
	options = append(options, chromedp.NoSandbox)                       // which needs rights that a container may lack; only our own page is opened
	options = append(options, chromedp.WSURLReadTimeout(3*time.Minute)) // a cold start on a busy machine may take more than the default 20 s
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	check(t, chromedp.Do(browser))
	return chromium{browser}
}

// open fails the test at its end if the page has thrown an error, or has broken its content policy.
func open(t testing.TB, browser chromium, url string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser.ctx)
	check(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for m, err := range messages {
			if isRefusal := strings.Contains(m.Text, "the server responded with a status of 4"); err == nil && !isRefusal && m.Type != "debug" {
				t.Errorf("the console has: %s", m.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		reading.Wait()
	})
	check(t, chromedp.Do(ctx, chromedp.Navigate(url)))
	return &tab{t, ctx}
}

func (p *tab) evaluate(format string, args ...any) string {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	check(p.t, err)
	return result
}

// text is that of all visible elements that a selector finds, each followed by a bar.
func (p *tab) text(selector string) string {
	p.t.Helper()
	return p.evaluate(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => (e.matches("input, textarea") ? e.value : e.textContent) + "|").join("")`, selector)
}

// shows waits until the [tab.text] of a selector has a part.
func (p *tab) shows(selector, part string) {
	p.t.Helper()
	p.awaits(selector, part, strings.Contains)
}

// showsOnly waits until it is exactly a text.
func (p *tab) showsOnly(selector, whole string) {
	p.t.Helper()
	p.awaits(selector, whole, func(got, want string) bool { return got == want })
}

func (p *tab) awaits(selector, want string, fits func(got, want string) bool) {
	p.t.Helper()
	got, hasFitted := "", false
	defer func() {
		if !hasFitted {
			p.t.Logf("it shows %.1000q", got)
		}
	}()
	eventually(p.t, fmt.Sprintf("%s shows %q", selector, want), func() bool {
		got = p.text(selector)
		hasFitted = fits(got, want)
		return hasFitted
	})
}

// click waits for an element, and then focuses and clicks it in one go, so that the page cannot replace it between.
func (p *tab) click(selector string) {
	p.t.Helper()
	eventually(p.t, selector+" can be clicked", func() bool {
		return p.evaluate(`(e => e?.checkVisibility() && (e.focus(), e.click(), true))(document.querySelector(%q))`, selector) == "true"
	})
}

func (p *tab) press(keys string) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, chromedp.KeyEvent(keys)))
}

// search uses the shortcut. Unlike a keyboard, chromedp types its character too.
func (p *tab) search(text string) {
	p.t.Helper()
	p.press("/" + kb.Backspace + text)
}

// paste does what the browser does with the clipboard's text.
func (p *tab) paste(selector, text string) {
	p.t.Helper()
	p.click(selector)
	p.evaluate(`((field, text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		if (!field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}))) return;
		field.value = text;
		field.dispatchEvent(new InputEvent("input", {inputType: "insertFromPaste"}));
	})(document.activeElement, %q)`, text)
}

func (p *tab) drop(name string, content []byte) {
	p.t.Helper()
	p.evaluate(`(dataTransfer => {
		dataTransfer.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
	})(new DataTransfer())`, base64.StdEncoding.EncodeToString(content), name)
}

func at(key string) string {
	return fmt.Sprintf("[data-place=%q]", key)
}
