package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const (
	queryBytes  = 10_000_000
	queryFilter = `map(select(.active and .address.city == "Oslo") | .total) | add`

	jsonRecord = `{"id":%d,"name":"Customer %[1]d","email":"c%[1]d@example.com","active":%t,"total":%d,"score":%.2f,"tags":["new","web"],"address":{"city":%q,"zip":"%05d"}}`
	yamlRecord = `- id: %d
  name: Customer %[1]d
  email: c%[1]d@example.com
  active: %t
  total: %d
  score: %.2f
  tags:
    - new
    - web
  address:
    city: %s
    zip: "%05d"
`
)

func (b *bench) query() ([]row, error) {
	var asJSON, asYAML []string
	sum := 0
	for id, size := 0, 0; size < queryBytes; id++ {
		active, total, city := id%3 > 0, id*37%1000, []string{"Oslo", "Lima", "Pune", "Kyoto"}[id%4]
		fields := []any{id, active, total, float64(id%997) / 10, city, id * 7 % 100_000}
		asJSON = append(asJSON, fmt.Sprintf(jsonRecord, fields...))
		asYAML = append(asYAML, fmt.Sprintf(yamlRecord, fields...))
		size += len(asJSON[id]) + 1
		if active && city == "Oslo" {
			sum += total
		}
	}
	for name, text := range map[string]string{"records.json": "[" + strings.Join(asJSON, ",") + "]", "records.yaml": strings.Join(asYAML, "")} {
		if err := scratch.Write(filepath.Join(b.home.Workspace, name), text); err != nil {
			return nil, err
		}
	}
	b.notes = append(b.notes, fmt.Sprintf("The query is `%s`, on %d records.", queryFilter, len(asJSON)))

	want := fmt.Sprintln(sum)
	cordon := func(file string) *timing.Contender {
		return &timing.Contender{Name: "Cordon", Call: scratch.Expect(want, b.cordon(b.home, "run", "data.query", queryFilter, file))}
	}
	onJSON, onYAML, jq := cordon("records.json"), cordon("records.yaml"), &timing.Contender{Name: "jq, on the JSON"}
	if path := b.find("jq"); path != "" {
		jq.Call = scratch.Expect(want, process(b.home, path, queryFilter, "records.json"))
	}
	return []row{
		{work: "`data.query` on 10 MB of JSON, whole process", cordon: onJSON, peer: jq, atMost: 3},
		{work: "The same records as YAML, within the default limits", cordon: onYAML, peer: jq},
	}, b.race(onJSON, onYAML, jq)
}
