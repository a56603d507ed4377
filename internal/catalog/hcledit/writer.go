package hcledit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"

	"cordon/runtime/rights"
)

// Quote writes text as an HCL string in which nothing is special.
func Quote(text string) string {
	// HCL's own escape, $${, is misread after another $.
	pieces := strings.Split(text, "{")
	for i, piece := range pieces {
		quoted := hclwrite.TokensForValue(cty.StringVal(piece)).Bytes()
		pieces[i] = string(quoted[1 : len(quoted)-1])
		if i > 0 {
			brace := "{"
			if strings.HasSuffix(pieces[i-1], "$") || strings.HasSuffix(pieces[i-1], "%") {
				brace = `\u007b`
			}
			pieces[i] = brace + pieces[i]
		}
	}
	return `"` + strings.Join(pieces, "") + `"`
}

// writer makes tokens, and remembers a text that would not be read back as it is.
type writer struct{ err error }

// raw makes one token of finished text. Its type only decides the spaces around it.
func raw(text string) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(text)}}
}

func (w *writer) quote(text string) string {
	if !utf8.ValidString(text) || !norm.NFC.IsNormalString(text) {
		w.err = fmt.Errorf("%+q cannot be saved, since HCL holds only composed Unicode text", text)
	}
	return Quote(text)
}

func (w *writer) list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = w.quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// lines collects the lines of a block's body.
type lines []string

func (l *lines) set(name, value string) { *l = append(*l, name+" = "+value) }

func (l *lines) block(head string, body lines) {
	if len(body) == 0 {
		*l = append(*l, head+" {}")
		return
	}
	*l = slices.Concat(*l, lines{head + " {"}, body, lines{"}"})
}

func (l lines) text() []byte { return Format([]byte(strings.Join(l, "\n"))) }

func (w *writer) setList(body *lines, name string, texts []string) {
	if len(texts) > 0 {
		body.set(name, w.list(texts))
	}
}

func (w *writer) setPaths(body *lines, name string, rules []rights.PathRule) {
	var patterns []string
	for _, rule := range rules {
		patterns = append(patterns, rule.Pattern)
	}
	w.setList(body, name, patterns)
}

// grant writes the body of a grant block. A nil ask is the default.
func (w *writer) grant(g rights.Grant, typedPaths string, ask []string) (body lines) {
	w.setPaths(&body, "read", g.Read)
	w.setPaths(&body, "write", g.Write)
	w.setPaths(&body, "deny", g.Deny)
	w.setList(&body, "env", g.Env)
	if typedPaths != "" {
		body.set("typed_paths", w.quote(typedPaths))
	}
	if ask != nil {
		body.set("ask", w.list(ask))
	}
	w.httpRules(&body, g.HTTP)
	for _, rule := range g.Exec {
		body.block("exec "+w.quote(rule.Pattern), w.execRule(rule))
	}
	return body
}

func (w *writer) execRule(rule rights.ExecRule) (body lines) {
	w.setPaths(&body, "read", rule.Read)
	w.setPaths(&body, "write", rule.Write)
	if rule.Git {
		body.set("git", "true")
	}
	if rule.Network {
		body.set("network", "true")
	}
	if len(rule.Listen) > 0 {
		body.set("listen", strings.ReplaceAll(fmt.Sprint(rule.Listen), " ", ", "))
	}
	w.httpRules(&body, rule.HTTP)
	return body
}

func (w *writer) httpRules(body *lines, rules []rights.HTTPRule) {
	for _, rule := range rules {
		var http lines
		if rule.Methods != nil {
			http.set("methods", w.list(rule.Methods))
		}
		if len(rule.Headers) > 0 {
			http.set("headers", w.headers(rule.Headers))
		}
		if rule.Trusted {
			http.set("trusted", "true")
		}
		body.block("http "+w.quote(rule.Pattern), http)
	}
}

func (w *writer) headers(headers map[string][]rights.HeaderPart) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		var value strings.Builder
		for _, part := range headers[name] {
			if part.Secret != "" {
				value.WriteString("${secret." + part.Secret + "}")
				continue
			}
			// A $ here could join the piece that follows.
			quoted := w.quote(part.Text)
			value.WriteString(strings.ReplaceAll(quoted[1:len(quoted)-1], "$", `\u0024`))
		}
		entries = append(entries, w.quote(name)+` = "`+value.String()+`"`)
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}

// parsed turns the text of one block into a block that a file can take.
func (w *writer) parsed(block lines) (*hclwrite.Block, error) {
	if w.err != nil {
		return nil, w.err
	}
	file, err := parse(block.text())
	if err != nil {
		return nil, err
	}
	parsed := file.Body().Blocks()[0]
	file.Body().RemoveBlock(parsed)
	return parsed, nil
}
