package sandbox

import "testing"

func TestWithoutCredentials(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a scope":      {"@keyhole:registry=https://me:hush@r.example/\n@a:_authToken=hush\n", "@keyhole:registry=https://r.example/\n"},
		"a query":      {"@a:registry=https://r.example/?token=hush\n", ""},
		"UTF-16":       {"\xff\xfe_\x00a\x00u\x00t\x00h\x00=\x00h\x00", ""},
		"a long list":  {"[registry]\ncredential-provider = [\n  \"hush\",\n]\ndefault = \"a\"\n", "[registry]\ndefault = \"a\"\n"},
		"a long text":  {"token = \"\"\"\nhush\n\"\"\"\njobs = 2\n", "jobs = 2\n"},
		"a short list": {"credential-provider = [\"hush\"]\njobs = 2\n", "jobs = 2\n"},
		"a comment":    {"# token = [\njobs = 2\n", "jobs = 2\n"},
		"a bracket":    {"_password=[hush\nignore-scripts=true\n", "ignore-scripts=true\n"},
	} {
		if got := string(withoutCredentials([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
