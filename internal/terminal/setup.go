package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"cordon/internal/base/printable"
)

// ModelSetup is what `cordon init` needs in order to write a model block.
type ModelSetup struct {
	Preset    string
	Provider  string
	ID        string
	BaseURL   string
	APIKeyEnv string
}

// presets returns the known servers, with all but the model's ID filled in.
func presets() []ModelSetup {
	return []ModelSetup{
		{Preset: "ollama", Provider: "openai", BaseURL: "http://127.0.0.1:11434/v1"},
		{Preset: "openai", Provider: "openai", BaseURL: "https://api.openai.com/v1", APIKeyEnv: "OPENAI_API_KEY"},
		{Preset: "anthropic", Provider: "anthropic", BaseURL: "https://api.anthropic.com", APIKeyEnv: "ANTHROPIC_API_KEY"},
		{Preset: "openrouter", Provider: "openai", BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "OPENROUTER_API_KEY"},
		{Preset: "llama.cpp", Provider: "openai", BaseURL: "http://127.0.0.1:8080/v1"},
		{Preset: "other", Provider: "openai"},
	}
}

func presetNames() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.Preset)
	}
	return names
}

// FindPreset returns the preset of that name, in any letter case.
func FindPreset(name string) (ModelSetup, error) {
	for _, p := range presets() {
		if strings.EqualFold(p.Preset, name) {
			return p, nil
		}
	}
	return ModelSetup{}, fmt.Errorf("unknown provider %q; use one of %s", name, strings.Join(presetNames(), ", "))
}

// AskModel is the form of `cordon init`. It asks for what given leaves empty.
func (t *Terminal) AskModel(ctx context.Context, given ModelSetup) (ModelSetup, error) {
	err := t.ask(ctx, func(ctx context.Context) error {
		if given.Preset == "" {
			index, err := t.choose(ctx, "Provider:", presetNames(), false)
			if err != nil {
				return err
			}
			given.Preset = presetNames()[index]
		}
		preset, err := FindPreset(given.Preset)
		if err != nil {
			return err
		}
		given.Preset, given.Provider = preset.Preset, cmp.Or(given.Provider, preset.Provider)
		keyHint := "The environment variable that holds the API key, not the key."
		if preset.APIKeyEnv == "" {
			keyHint += " Empty for none."
		}
		for _, field := range []struct {
			value                 *string
			title, hint, fallback string
			check                 func(string) error
		}{
			{&given.ID, "Model", "The model's id, as the server lists it.", "", checkModelID},
			{&given.BaseURL, "Base URL", "Where the server's API is.", preset.BaseURL, checkBaseURL},
			{&given.APIKeyEnv, "Key variable", keyHint, preset.APIKeyEnv, checkVariable},
		} {
			if *field.value == "" {
				if *field.value, err = t.enter(ctx, field.title, field.hint, field.fallback, field.check); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return given, err
}

func checkModelID(id string) error {
	if id == "" || printable.Line(id) != id {
		return errors.New("type a model's id, such as qwen3:8b")
	}
	return nil
}

func checkBaseURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("type an address that starts with http:// or https://")
	}
	return nil
}

func checkVariable(name string) error {
	for i, r := range name {
		if letter := r == '_' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'; !letter && (i == 0 || r < '0' || r > '9') {
			return errors.New("type a variable's name, such as LLM_KEY, not the key itself")
		}
	}
	return nil
}
