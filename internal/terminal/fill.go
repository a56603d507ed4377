package terminal

import (
	"context"
	"strings"

	"cordon/internal/approval"
	"cordon/internal/base/printable"
	"cordon/internal/terminal/style"
)

// Fill shows a server's form as the server's own. It returns nil if the person declines.
func (t *Terminal) Fill(ctx context.Context, form approval.Form) (approval.Answers, error) {
	box := t.newBox()
	box.prose(style.Bold, form.Heading())
	box.quote(form.Message, func(string) style.Style { return 0 })
	index, err := t.decide(ctx, box, "Answer "+form.Server+"?", []string{"No", "Yes"})
	if err != nil || index == 0 {
		return nil, err
	}
	answers := approval.Answers{}
	err = t.ask(ctx, func(ctx context.Context) error {
		for _, field := range form.Fields {
			typed, err := t.fillField(ctx, form.Server+" asks: "+field.Title, field)
			if err != nil {
				return err
			}
			if value, _ := field.Read(typed); value != nil { // fillField has checked it
				answers[field.Name] = value
			}
		}
		return nil
	})
	return answers, err
}

func (t *Terminal) fillField(ctx context.Context, title string, field approval.Field) (string, error) {
	choices, hint := field.Choices, field.Description
	switch field.Type {
	case "boolean":
		choices = []string{"no", "yes"}
	case "array":
		choices, hint = nil, hint+" ("+strings.Join(choices, ", ")+")"
	}
	if choices == nil {
		return t.enter(ctx, printable.Line(title), printable.Line("| "+hint), "", func(typed string) error {
			_, err := field.Read(typed)
			return err
		})
	}
	labels := choices
	if !field.Required {
		choices, labels = append([]string{""}, choices...), append([]string{"(leave it out)"}, choices...)
	}
	index, err := t.choose(ctx, title, labels, false)
	return choices[index], err
}
