package config

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Values are read from the syntax tree and never evaluated, so that no file
// can cost more than its length. A nil expression is an absent argument.

func literal(expr hclsyntax.Expression, of cty.Type) (cty.Value, bool) {
	if e, ok := expr.(*hclsyntax.LiteralValueExpr); ok && e.Val.Type() == of {
		return e.Val, true
	}
	return cty.NilVal, false
}

// pieces returns the parts of a quoted text or heredoc.
func (l *loader) pieces(expr hclsyntax.Expression) ([]hclsyntax.Expression, bool) {
	switch e := expr.(type) {
	case nil:
	case *hclsyntax.TemplateExpr:
		return e.Parts, true
	case *hclsyntax.TemplateWrapExpr:
		return []hclsyntax.Expression{e.Wrapped}, true
	default:
		l.Fail(expr.Range(), "Expected text", "Write one value in double quotes.")
	}
	return nil, false
}

func (l *loader) text(expr hclsyntax.Expression) (string, bool) {
	pieces, ok := l.pieces(expr)
	var text strings.Builder
	for _, piece := range pieces {
		value, isText := literal(piece, cty.String)
		if !isText {
			l.Fail(piece.Range(), "Nothing can be inserted here",
				"${secret.NAME} works only in the headers of a grant's http block. For a literal ${ write $${.")
			return "", false
		}
		text.WriteString(value.AsString())
	}
	return text.String(), ok
}

func (l *loader) items(expr hclsyntax.Expression) []hclsyntax.Expression {
	list, ok := expr.(*hclsyntax.TupleConsExpr)
	if ok {
		return list.Exprs
	}
	if expr != nil {
		l.Fail(expr.Range(), "Expected a list", `Put the items in square brackets: ["a", "b"].`)
	}
	return nil
}

// entries calls read for each entry of a map, with its key as parseKey reads it.
func (l *loader) entries(expr hclsyntax.Expression, parseKey func(string) (string, error), read func(key string, at hcl.Range, value hclsyntax.Expression)) {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		if expr != nil {
			l.Fail(expr.Range(), "Expected a map", `Write { name = "value" }.`)
		}
		return
	}
	seen := map[string]hcl.Range{}
	for _, item := range object.Items {
		at := item.KeyExpr.Range()
		written := hcl.ExprAsKeyword(item.KeyExpr)
		if wrapper, wrapped := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); written == "" && wrapped {
			if written, ok = l.text(wrapper.Wrapped); !ok {
				continue
			}
		}
		key, err := parseKey(written)
		if first, repeated := seen[key]; err != nil {
			l.Fail(at, fmt.Sprintf("Invalid name %q", written), sentence(err))
		} else if repeated {
			l.Fail(at, fmt.Sprintf("Duplicate name %q", written), fmt.Sprintf("Remove it or the one on line %d.", first.Start.Line))
		} else {
			seen[key] = at
			read(key, at, item.ValueExpr)
		}
	}
}

func (b *block) boolean(name string, absent bool) bool {
	expr := b.value(name)
	if value, ok := literal(expr, cty.Bool); ok {
		return value.True()
	}
	if expr != nil {
		b.Fail(expr.Range(), "Expected true or false", "Write it in lower case, without quotes.")
	}
	return absent
}

// integer returns a whole number of at least least, or 0 if it is absent.
func (b *block) integer(name string, least int64) int {
	expr := b.value(name)
	if expr == nil {
		return 0
	}
	return b.wholeNumber(expr, least, math.MaxInt32)
}

func (l *loader) wholeNumber(expr hclsyntax.Expression, least, most int64) int {
	digits, sign := expr, int64(1)
	if negation, ok := expr.(*hclsyntax.UnaryOpExpr); ok {
		digits, sign = negation.Val, -1
	}
	if value, ok := literal(digits, cty.Number); ok {
		if n, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact && n <= most && sign*n >= least {
			return int(sign * n)
		}
	}
	l.Fail(expr.Range(), "Expected a whole number", fmt.Sprintf("Write one from %d to %d, without quotes.", least, most))
	return 0
}
