package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/catalog"
	"cordon/router"
)

// install gives a new user these skills, each as a SKILL.md with its examples in a
// route, and loads them as Cordon does.
func (o options) install(home string, skills []router.Skill) (*catalog.Catalog, error) {
	d := dirs.Dirs{Home: home, Config: filepath.Join(home, "config"), Data: filepath.Join(home, "data"), Cache: o.cache}
	routes := hclwrite.NewEmptyFile()
	for i, skill := range skills {
		doc := fmt.Sprintf("---\nname: %q\ndescription: %q\n---\nDo it.\n", skill.Name, skill.Description)
		if !filepath.IsLocal(skill.Name) {
			return nil, fmt.Errorf("%q cannot be a skill's name", skill.Name)
		} else if err := write(filepath.Join(d.Data, "skills", skill.Name, "SKILL.md"), []byte(doc)); err != nil {
			return nil, err
		}
		var examples []cty.Value
		for _, example := range skill.Examples {
			examples = append(examples, cty.StringVal(example))
		}
		if len(examples) > 0 {
			route := routes.Body().AppendNewBlock("route", []string{fmt.Sprint("route-", i)}).Body()
			route.SetAttributeValue("skill", cty.StringVal(skill.Name))
			route.SetAttributeValue("examples", cty.ListVal(examples))
		}
	}
	if err := write(filepath.Join(d.Config, "agent.hcl"), routes.Bytes()); err != nil {
		return nil, err
	}
	file := o.embedding
	if file != "" {
		file, _ = filepath.Abs(file) // Load reports a file that is not there
	}
	cfg, err := config.Load(config.Options{Dir: home, File: file, Home: home, UserDir: d.Config, SystemPolicy: filepath.Join(home, "none")})
	if err != nil {
		return nil, err
	}
	c, err := catalog.Load(cfg, d)
	if err != nil {
		return nil, err
	}
	for _, skill := range skills {
		if c.Skills.Get(skill.Name) == nil {
			return nil, fmt.Errorf("the skill %q was not loaded: %q", skill.Name, c.Problems())
		}
	}
	return c, nil
}

func write(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}
