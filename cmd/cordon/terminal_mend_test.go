//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"cordon/internal/dev/testenv"
)

const (
	readsOnlySource = "skill \"file.read\" {\n grant { read = [\"src/**\"] }\n}\n"
	offer           = "go beyond its grant"
)

func TestTerminalMendedDenialLastsAsLongAsItSays(t *testing.T) {
	d := newDesk(t, "")
	d.write("agent.hcl", readsOnlySource)
	d.write("a*.txt", "first text\n")
	d.write("ab.txt", "second text\n")
	d.start("trust").exits(0)
	s := d.open("--yes")
	for _, step := range []struct{ line, keys, result string }{
		{"~read a*.txt", sayYes, "first text"},
		{"~read a*.txt", sayConversation, "first text"},
		{"~read a*.txt", "", "first text"},
		{"~read ab.txt", sayNo, "no grant allows it"},
		{"~read ab.txt", "", "no grant allows it"}, // a no is not asked again
		{"~clear", "", "new conversation"},
		{"~read a*.txt", sayAlways, "first text"},
		{"~clear", "", "new conversation"},
		{"~read a*.txt", "", "first text"},
	} {
		s.enter(step.line)
		if step.keys != "" {
			s.answer(step.keys, offer, `| read = ["a`)
		}
		s.done(step.result)
	}
	s.leave()
	d.wantFile("agent.hcl", readsOnlySource)
	d.start("run", "file.read", "a*.txt").exits(0)
	d.start("run", "file.read", "ab.txt").exits(3) // on a terminal too, only the prompt offers
	s = d.start("audit", "--denied")
	s.Expect("(always)")
	s.exits(0)
}

func TestTerminalOffersNothingPastADenyOrACeiling(t *testing.T) {
	d := newDesk(t, "")
	d.configure(readsOnlySource + "deny = [\"private.txt\"]\nskill \"web.fetch\" {\n grant {}\n}\n")
	d.write("policy.hcl", `ceiling { read = ["src/**", ".env", "private.txt"] }`)
	s := d.open("--policy", filepath.Join(d.dir, "policy.hcl"))
	for name, cause := range map[string]string{".env": "default deny", "private.txt": "a deny rule", "other.txt": "ceiling"} {
		d.write(name, "text")
		s.enter("~read " + name)
		s.done(cause)
	}
	s.neverShowed(offer)
	s.leave()
}

func TestTerminalThePersonMendsWhatTheModelWasDenied(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the page") }))
	defer site.Close()
	d := newDesk(t, fmt.Sprintf("call web_fetch {\"url\": %q}\n---\ntext That is all.", site.URL+"/docs?q=1"))
	s := d.open()
	s.enter("look it up")
	s.answer(sayYes, offer, "Asked by the model", `| http "`+site.URL+`/docs" {}`)
	s.answer(sayYes, "wants to contact")
	s.done("That is all.")
	d.wantSent("the page")
	s.leave()
}

func TestTerminalMendsOneCommandOnly(t *testing.T) {
	testenv.Require(t, "bwrap")
	d := newDesk(t, "")
	d.configure("skill \"proc.run\" {\n grant {\n ask = []\n exec \"cp **\" {\n read = [\"**\"]\n write = [\"*.out\"]\n }\n }\n}\n")
	d.write("a.txt", "some text")
	s := d.open()
	s.enter("~run cat a.txt")
	s.answer(sayYes, offer, `| exec "cat a.txt" {`)
	s.done("some text")
	s.enter("~run cp a.txt b.txt")
	s.answer(sayConversation, offer, `| exec "cp a.txt b.txt" {`, `write = ["b.txt"]`, "a second time")
	s.done("Changed b.txt")
	s.enter("~run cp ./a.txt c.txt")
	s.answer(sayNo, offer)
	s.done("no grant allows it")
	d.wantFile("b.txt", "some text")
	d.wantFile("c.txt", "")
	s.leave()
}

func TestTerminalMendsACommandsRequestsByTheirFolder(t *testing.T) {
	testenv.Require(t, "bwrap")
	testenv.Require(t, "curl")
	d := newDesk(t, "")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "page", r.URL.Path) }))
	defer site.Close()
	d.configure(fmt.Sprintf("skill \"proc.run\" {\n grant {\n ask = []\n read = [\"**\"]\n exec \"sh **\" {\n http %q {}\n }\n }\n}\n", site.URL+"/start"))
	d.write("get.sh", "for path in start docs/a docs/b docs/c other; do curl -sf "+site.URL+"/$path || exit; done")
	s := d.open()
	s.enter("~run sh get.sh")
	s.answer(sayYes, "wants to contact") // and not again when the call is repeated
	s.answer(sayYes, offer, `http "`+site.URL+`/docs/a" {}`)
	s.answer(sayYes, offer, `http "`+site.URL+`/docs/**" {}`)
	s.answer(sayNo, "page /docs/c", offer)
	s.done("Add this to the exec block at") // not a block for the mended command, which would never match
	s.neverShowed("page /other")
	s.leave()
}

func TestTerminalOffersToPublishAJobsPort(t *testing.T) {
	testenv.Require(t, "bwrap")
	testenv.Require(t, "python3")
	testenv.Require(t, "curl")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	page := fmt.Sprintf("http://127.0.0.1:%d/a.txt", port)
	d := newDesk(t, "")
	d.write("a.txt", "some text")
	s := d.open()
	s.enter(fmt.Sprint("~jobs start python3 -u -m http.server -b 127.0.0.1 ", port))
	s.done("running")
	s.enter("~run curl -s --retry 60 --retry-delay 1 --retry-connrefused " + page)
	s.done("some text")
	if response, err := http.Get(page); err == nil {
		response.Body.Close()
		t.Fatal("the port is published without a rule")
	}
	s.enter("~jobs output 1")
	s.answer(sayYes, offer, fmt.Sprintf("listen = [%d]", port))
	s.done("job 1: running")
	response, err := http.Get(page)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); string(text) != "some text" {
		t.Errorf("the published port gave %q", text)
	}
	s.leave()
}
