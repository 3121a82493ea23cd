package report

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/gcsim-project/gcsim/internal/testenv"
)

// A tab drives one page in Chromium, with a real mouse and keys. Any failure, or error in the page's script, ends the test.
type tab struct {
	testing.TB
	ctx context.Context
}

func newTab(t testing.TB) *tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true)))
	t.Cleanup(cancel)
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	_, err := chromedp.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
		Source: `addEventListener("error", (e) => { window.failure = e.error; })`,
	})
	b.check(err)
	return b
}

// run is a subtest on the same tab, as starting a browser takes long.
func (b *tab) run(name string, test func(*tab)) {
	b.TB.(*testing.T).Run(name, func(t *testing.T) { test(&tab{t, b.ctx}) })
}

func (b *tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

// helpers are in scope for each expression. settled waits until the page has shown the last choice.
const helpers = `
const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
const one = (selector) => all(selector)[0] ?? (() => { throw new Error("nothing shows of " + selector); })();
const settled = async () => { do await new Promise((r) => setTimeout(r, 2)); while (document.body.ariaBusy !== "false"); };
`

// eval gives the value of an expression, in which each ARG is the next argument, as JSON.
func eval[T any](b *tab, expression string, args ...any) T {
	b.Helper()
	parts := strings.Split(expression, "ARG")
	for i, arg := range args {
		text, err := json.Marshal(arg)
		b.check(err)
		parts[i] += string(text)
	}
	code := "(async () => {" + helpers + "await settled(); if (window.failure) throw window.failure; return " + strings.Join(parts, "") + " })()"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](code, chromedp.EvalAwaitPromise))
	b.check(err)
	return value
}

func pageURL(dir, fragment string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, pageName))}).String() + "#" + fragment
}

// open loads a report afresh, and waits until it shows.
func (b *tab) open(dir, fragment string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(pageURL(dir, fragment)))
	eval[bool](b, "true")
}

func (b *tab) look(width, height int64, scheme string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.check(err)
}

func (b *tab) texts(selector string) []string {
	b.Helper()
	return eval[[]string](b, `all(ARG).map((e) => e.textContent.trim())`, selector)
}

func (b *tab) text(selector string) string {
	b.Helper()
	return eval[string](b, `one(ARG).innerText`, selector)
}

// rows gives the cells that show of a table, by the name in the first column and then by title.
func (b *tab) rows(table string) map[string]map[string]string {
	b.Helper()
	return eval[map[string]map[string]string](b, `Object.fromEntries(all(ARG + " tbody tr").map((row) => [row.cells[0].textContent,
		Object.fromEntries([...row.cells].filter((c) => !c.hidden).map((c) => [row.closest("table").rows[0].cells[c.cellIndex].textContent, c.textContent]))]))`, table)
}

type box struct{ X, Y, Width, Height float64 }

// find scrolls to what a selector matches, or to the one of them with this text.
func (b *tab) find(selector, text string) box {
	b.Helper()
	return eval[box](b, `((e) => { e.scrollIntoView({block: "center", inline: "center"}); const r = e.getBoundingClientRect(); return {X: r.x, Y: r.y, Width: r.width, Height: r.height}; })(
		all(ARG).find((e) => ["", e.textContent.trim()].includes(ARG)))`, selector, text)
}

func (b *tab) click(selector, text string) {
	b.Helper()
	at := b.find(selector, text)
	b.do(chromedp.MouseClickXY(at.X+min(at.Width/2, 30), at.Y+min(at.Height/2, 8)))
}

func (b *tab) hover(x, y float64) {
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// press focuses an element, and types.
func (b *tab) press(selector, keys string) {
	b.Helper()
	eval[bool](b, `(one(ARG).focus(), true)`, selector)
	b.do(chromedp.KeyEvent(keys))
}

// save presses a button, and returns the file of this name that the browser then downloads.
func (b *tab) save(button, name string) string {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.check(err)
	b.click(button, "")
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); len(data) > 0 {
			return string(data)
		}
	}
	b.Fatalf("%s was not saved", name)
	return ""
}
