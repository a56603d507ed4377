package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/cli/exit"
	"cordon/internal/terminal"
)

// initialized is the JSON of `cordon init`.
type initialized struct {
	File      string `json:"file"`
	Model     string `json:"model"`
	BaseURL   string `json:"base_url"`
	APIKeyEnv string `json:"api_key_env"`
}

func (a *app) initCommand() *cobra.Command {
	var given terminal.ModelSetup
	var forUser bool
	command := &cobra.Command{
		Use: "init", Short: "Write a first agent.hcl",
		Long: "Write a short, commented agent.hcl in the current folder, and trust it. It never overwrites a file.\n" +
			"On a terminal it asks which model to use, unless the flags say.",
		Example: "  cordon init\n  cordon init --provider ollama --model qwen3:8b\n  cordon init --user --base-url http://127.0.0.1:8000/v1 --model my-model",
		Args:    argCount(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			file := cmp.Or(a.configFile, "agent.hcl")
			if forUser {
				if a.configFile != "" {
					return exit.Errorf(exit.Usage, "--user and --config name two files; give one of them")
				}
				file = filepath.Join(a.dirs.Config, "agent.hcl")
			}
			file, err := filepath.Abs(file)
			if err != nil {
				return err
			}
			if err := checkAbsent(file); err != nil && !forUser {
				return fmt.Errorf("%w\n`cordon init --user` sets up a model for every folder instead", err)
			} else if err != nil {
				return err
			}
			model, err := a.chooseModel(command.Context(), given)
			if err != nil {
				return err
			}
			return a.writeFirstFile(file, model, forUser)
		},
	}
	flags := command.Flags()
	flags.StringVar(&given.Preset, "provider", "", "the server's `NAME`: ollama, openai, anthropic, openrouter, llama.cpp or other")
	flags.StringVar(&given.ID, "model", "", "the model's `ID`")
	flags.StringVar(&given.BaseURL, "base-url", "", "the `URL` of the API, if not the provider's usual one")
	flags.StringVar(&given.APIKeyEnv, "api-key-env", "", "the `NAME` of the variable that holds the key")
	flags.BoolVar(&forUser, "user", false, "write your own file, which holds in every folder")
	return command
}

func checkAbsent(file string) error {
	if _, err := os.Lstat(file); err == nil {
		return exit.Errorf(exit.Usage, "%s already exists, and is left as it is; edit it, or move it away first", printable.Line(file))
	}
	return nil
}

// chooseModel returns the zero value if there is nobody to ask and no flag.
func (a *app) chooseModel(ctx context.Context, m terminal.ModelSetup) (terminal.ModelSetup, error) {
	if m.BaseURL != "" {
		m.Preset = cmp.Or(m.Preset, "other")
	}
	preset, err := terminal.FindPreset(cmp.Or(m.Preset, "other"))
	if err != nil {
		return m, exit.With(exit.Usage, err)
	}
	if m.ID == "" || cmp.Or(m.BaseURL, preset.BaseURL) == "" {
		switch {
		case a.terminal.CanAsk():
			return a.terminal.AskModel(ctx, m)
		case m == terminal.ModelSetup{}:
			return m, nil
		case m.ID == "":
			return m, exit.Errorf(exit.Usage, "name the model too, with --model ID")
		}
		return m, exit.Errorf(exit.Usage, "say where the model is, with --provider NAME or --base-url URL")
	}
	m.Provider, m.BaseURL = preset.Provider, cmp.Or(m.BaseURL, preset.BaseURL)
	if m.BaseURL == preset.BaseURL { // a provider's key goes to no other address unasked
		m.APIKeyEnv = cmp.Or(m.APIKeyEnv, preset.APIKeyEnv)
	}
	return m, nil
}

func (a *app) writeFirstFile(file string, model terminal.ModelSetup, forUser bool) error {
	a.configFile = "" // it does not exist yet
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	err = cfg.Edit(file, func() error {
		return hcledit.Rewrite(file, func([]byte) ([]byte, error) { return firstFile(model), checkAbsent(file) })
	})
	if err != nil {
		return exit.Errorf(exit.Usage, "%w\nNothing was written.", err)
	}
	if a.json {
		return printJSON(a, initialized{file, model.ID, model.BaseURL, model.APIKeyEnv})
	}
	if err := a.printf("Wrote %s\n", printable.Line(file)); err != nil {
		return err
	}
	if !forUser && (cfg.ProjectFile != "" || cfg.Untrusted != nil) && filepath.Base(file) == "agent.hcl" {
		a.terminal.Warn("in this folder it takes the place of " + filepath.Join(cfg.Workspace, "agent.hcl"))
	}
	supplied, hasModel := cfg.DefaultModel()
	switch {
	case model.ID == "" && hasModel:
		a.terminal.Note("It names no model, so " + printable.Line(supplied.ID) + " stays in use. Now run: cordon")
	case model.ID == "":
		a.terminal.Note("It names no model; its comments show how to add one. Try: cordon -p '~help'")
	case model.APIKeyEnv != "" && os.Getenv(model.APIKeyEnv) == "":
		a.terminal.Note("Put your API key in $" + model.APIKeyEnv + ", then run: cordon")
	default:
		a.terminal.Note("Now run: cordon")
	}
	return nil
}

const (
	firstFileHead = `# Cordon's settings, laid over its defaults. ~config shows what is in effect, and
# "cordon check" finds mistakes. After you edit a project's file, run "cordon trust".

`
	exampleModel = `# Plain language needs a model; ~commands do not.
# model "main" {
#   provider = "openai" # any compatible server; or "anthropic"
#   id       = "qwen3:8b"
#   base_url = "http://127.0.0.1:11434/v1"
#   context_tokens = 4096 # the window that the server gives
# }
`
	ollamaWindow = `
# Ollama's smallest default; it cuts a longer request in silence. For real work, start it
# with OLLAMA_CONTEXT_LENGTH=32768 or more, and put here what "ollama ps" shows.
context_tokens = 4096
`
	firstFileTail = `
# No skill sees these, nor .env files and private keys.
# deny = ["secrets/**"]

# A grant replaces the skill's earlier one whole. Writes are shown and asked about.
# skill "file.edit" {
#   grant { write = ["src/**"] }
# }

# Short names, typed as ~todo.
# aliases = { todo = "search TODO" }
`
)

func firstFile(m terminal.ModelSetup) []byte {
	model := exampleModel
	if m.ID != "" {
		model = "model \"main\" {\nprovider = " + hcledit.Quote(m.Provider) + "\nid = " + hcledit.Quote(m.ID) + "\nbase_url = " + hcledit.Quote(m.BaseURL) + "\n"
		if m.APIKeyEnv != "" {
			model += "api_key_env = " + hcledit.Quote(m.APIKeyEnv) + " # the variable that holds the key\n"
		}
		if strings.EqualFold(m.Preset, "ollama") {
			model += ollamaWindow
		}
		model += "}\n"
	}
	return hcledit.Format([]byte(firstFileHead + model + firstFileTail))
}
