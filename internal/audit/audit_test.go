package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func write(t *testing.T, l *Log, r Record) {
	t.Helper()
	if err := l.Write(r); err != nil {
		t.Error(err)
	}
}

func read(t *testing.T, dir string, f Filter) []Record {
	t.Helper()
	records, damaged, err := Read(dir, f)
	if err != nil || damaged != 0 {
		t.Fatalf("Read: %d damaged, %v", damaged, err)
	}
	return records
}

func TestVersionOneSample(t *testing.T) {
	all := read(t, "testdata/v1", Filter{})
	_, line, _ := strings.Cut(all[1].String(), "  ")
	want := "call  triage  by model  exit 0  41ms  read src/a.go, src/b.go and 40 more  wrote TRIAGE.md  " +
		"reached api.github.com  ran git log -5  asked write TRIAGE.md (once)  DENIED read .env"
	if line != want {
		t.Errorf("got  %s\nwant %s", line, want)
	}
}

func TestFilter(t *testing.T) {
	all := read(t, "testdata/v1", Filter{})
	for filter, want := range map[Filter][]Record{
		{Skill: "spin"}:            {all[2]},
		{Skill: "triage"}:          {all[0], all[1], all[3]},
		{Kind: Call}:               all[1:3],
		{Denied: true}:             all[1:3],
		{Since: all[2].Time}:       all[2:],
		{Last: 2, Skill: "triage"}: {all[1], all[3]},
	} {
		if got := read(t, "testdata/v1", filter); !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: got %v", filter, got)
		}
	}
}

func TestLazyAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	log := Open(dir)
	if got := read(t, dir, Filter{}); got != nil {
		t.Errorf("got %v", got)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder exists before the first record")
	}
	write(t, log, Record{Kind: Undo})
	for _, path := range []string{dir, Path(dir)} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
}

func TestTornLineHidesNothing(t *testing.T) {
	dir := t.TempDir()
	torn := `{"v":1,"time":"2026-03-01T09:0` + `{"v":1,"kind":"call","skill":"a"}` + "\n" + `{"v":1,"kind":"ca`
	if err := os.WriteFile(Path(dir), []byte(torn), 0o600); err != nil {
		t.Fatal(err)
	}
	write(t, Open(dir), Record{Kind: Call, Skill: `{"v":2}`})
	got, damaged, err := Read(dir, Filter{})
	if err != nil || damaged != 1 || len(got) != 2 || got[0].Skill != "a" || got[1].Skill != `{"v":2}` {
		t.Errorf("got %v, %d damaged, %v", got, damaged, err)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(Path(dir), []byte(`{"v":3,"exit":"new"}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Read(dir, Filter{}); err == nil || !strings.Contains(err.Error(), "upgrade Cordon") {
		t.Errorf("got %v", err)
	}
}

func TestRotationKeepsTheNewest(t *testing.T) {
	log := &Log{dir: t.TempDir(), maxSize: 4000}
	for i := range 200 {
		write(t, log, Record{Kind: Call, Exit: i})
	}
	got := read(t, log.dir, Filter{})
	if len(got) < 40 || len(got) > 80 {
		t.Fatalf("%d records are kept", len(got))
	}
	for i, r := range got {
		if r.Exit != 200-len(got)+i {
			t.Fatalf("record %d is %v", i, r)
		}
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			log := &Log{dir: dir, maxSize: 100_000} // 800 records fill less than all the files
			for i := range 100 {
				write(t, log, Record{Kind: Call, Exit: w*100 + i})
			}
		})
	}
	writers.Wait()
	var exits []int
	for _, r := range read(t, dir, Filter{}) {
		exits = append(exits, r.Exit)
	}
	slices.Sort(exits)
	if len(exits) != 800 || len(slices.Compact(exits)) != 800 {
		t.Errorf("%d records", len(exits))
	}
	if v, err := Verify(dir, ""); err != nil || !v.OK || v.Chained != 800 {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestRecordsAreBoundedAndHoldNoQueries(t *testing.T) {
	const url = "https://ada:hunter2@example.com/a?token=hunter2#hunter2"
	r := Record{Kind: Call, Skill: "\x1b[2J\n", Source: "git+" + url, Hosts: []string{url}, Commands: []string{"curl " + url + " -s"},
		Denials: []Denial{{"http", "GET " + url, url, url}}, Requests: []Request{{"GET", url, "", url}}, Approvals: []Approval{{"http", url, "no"}}, Written: []string{strings.Repeat("字", 9999)}}
	for i := range 2000 {
		r.Read = append(r.Read, fmt.Sprint(i/2))
	}
	dir := t.TempDir()
	write(t, Open(dir), r)
	if data, _ := os.ReadFile(Path(dir)); strings.Contains(string(data), "hunter2") || len(data) > 2000 {
		t.Errorf("the log holds %s", data)
	}
	got := read(t, dir, Filter{})[0]
	if len(got.Read) != maxItems || got.More.Read != 1000-maxItems || got.Commands[0] != "curl https://example.com/a -s" {
		t.Errorf("got %+v", got)
	}
	if strings.ContainsAny(got.String(), "\x1b\n\ufffd") {
		t.Errorf("unsafe line %q", got)
	}
	if r.Hosts[0] != url {
		t.Error("Write changed the caller's list")
	}
}

func BenchmarkWrite(b *testing.B) {
	r := Record{Kind: Call, Workspace: "/home/ada/shop", Skill: "file.read", Asker: Model, Read: []string{"src/a.go"}, Duration: time.Millisecond}
	b.Run("record", func(b *testing.B) {
		log := Open(b.TempDir())
		for b.Loop() {
			if err := log.Write(r); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare-append", func(b *testing.B) {
		path := Path(b.TempDir())
		for b.Loop() {
			f, _ := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
			if _, err := f.Write(make([]byte, 180)); err != nil {
				b.Fatal(err)
			}
			f.Close()
		}
	})
}
