package session

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"cordon/config"
	"cordon/internal/model"
	"cordon/internal/model/anthropic"
	"cordon/internal/model/openai"
)

var (
	errNoModel   = errors.New("no model is configured; run `cordon init` to set one up, or add a model block to agent.hcl")
	errNoDefault = errors.New(`there are several models and none is the default; choose one with --model or ~model, or set model in agent "default"`)
)

// choose takes the turn's names, else the session's, else the defaults.
func (s *Session) choose(agentName, modelName string) (config.Agent, config.Model, error) {
	chosen, err := s.Catalog.Agent(cmp.Or(agentName, s.Agent, "default"))
	if err != nil {
		return chosen, config.Model{}, err
	}
	if agentName != "" {
		modelName = cmp.Or(modelName, chosen.Model)
	}
	modelName = cmp.Or(modelName, s.Model, chosen.Model)
	if modelName != "" {
		named, err := s.Catalog.Model(modelName)
		return chosen, named, err
	}
	usual, ok := s.config().DefaultModel()
	if ok {
		return chosen, usual, nil
	} else if len(s.config().Models) > 0 {
		return chosen, usual, errNoDefault
	}
	return chosen, usual, errNoModel
}

// provider is kept from turn to turn, with its connection and what it has
// learned of the server.
func (s *Session) provider(m config.Model) model.Provider {
	endpoint := model.Endpoint{ID: m.ID, BaseURL: m.BaseURL, APIKey: os.Getenv(m.APIKeyEnv), APIKeyEnv: m.APIKeyEnv, MaxTokens: m.MaxTokens}
	endpoint.Responses = m.API == "responses"
	switch {
	case s.providers[m] != nil:
	case m.Provider == "anthropic":
		s.providers[m] = anthropic.New(endpoint)
	default:
		s.providers[m] = openai.New(endpoint)
	}
	return s.providers[m]
}

// bindsThinking reports whether a model refuses its earlier thinking once the tools have changed.
func bindsThinking(m config.Model) bool {
	return m.Provider == "anthropic" || strings.Contains(m.ID, "claude")
}
