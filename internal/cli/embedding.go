package cli

import (
	"github.com/spf13/cobra"

	"cordon/internal/catalog/ranking"
	"cordon/internal/cli/exit"
	"cordon/internal/model/embedding"
)

const embeddingExample = `embedding {
  id  = "sentence-transformers/all-MiniLM-L6-v2"
  hub = "https://huggingface.co"
}`

func (a *app) embeddingCommand() *cobra.Command {
	return group("embedding", "Set up a sentence model that ranks skills by meaning", &cobra.Command{
		Use: "fetch", Short: "Download and check the model that the embedding block names, and print its digest",
		Args: argCount(0, 0), RunE: a.fetchEmbedding,
	})
}

func (a *app) fetchEmbedding(command *cobra.Command, _ []string) error {
	c, err := a.inspect()
	if err != nil {
		return err
	}
	e := c.Config.Embedding
	if e == nil || e.BaseURL != "" {
		return exit.Errorf(exit.Usage, "no embedding block names a hub or a folder; write one in %s, such as\n%s", c.Config.UserFile, embeddingExample)
	}
	stop := a.terminal.Spinner("preparing " + e.ID)
	digest, err := embedding.Configured(e, c.Dirs.Cache).Install(command.Context())
	if err == nil {
		// The skills' vectors are made now, so that the first request does not wait for them.
		pinned := *e
		pinned.Digest = digest
		_, err = embedding.Configured(&pinned, c.Dirs.Cache).Similarity(command.Context(), "a request", embedding.SkillTexts(ranking.New(c).Skills))
	}
	stop()
	switch {
	case err != nil:
		return err
	case a.json:
		return printJSON(a, struct {
			Digest string `json:"digest"`
			Pinned bool   `json:"pinned"`
		}{digest, e.Digest != ""})
	case e.Digest == "":
		a.terminal.Note("The model is not used until it is pinned. Add this line to the embedding block at " + e.Origin + ":")
		return a.printf("digest = %q\n", digest)
	}
	return a.printf("ready (%s)\n", digest)
}
