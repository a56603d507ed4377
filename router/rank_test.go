package router_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/router"
)

var described = []router.Skill{
	{Name: "resizeImage", Description: "Scales bitmaps."},
	{Name: "invoices", Description: "Reconciles the monthly ledger.", Examples: []string{"who has not paid yet"}},
	{Name: "tides", Description: "查询潮汐时刻表"},
	{Name: "purge", Description: "Deletes a folder."},
	{Name: "history", Keywords: []string{"git log"}},
	{Name: "journal", Keywords: []string{"log", "cat", "分诊"}},
	{Name: "native", Keywords: []string{"c++"}},
	{Name: "vault", Description: "Unseals secrets.", Keywords: []string{"unseal"}, Hidden: true},
}

func first(ranking router.Ranking) string {
	if len(ranking.Candidates) == 0 {
		return ""
	}
	return ranking.Candidates[0].Name
}

func TestWhatMatches(t *testing.T) {
	r := newRouter(t, router.Table{Skills: described})
	for request, want := range map[string]string{
		"resize this":                           "resizeImage", // a split name
		"scaling a bitmap":                      "resizeImage", // stems
		"reconsile":                             "invoices",    // a misspelling
		"has Ann paid?":                         "invoices",    // an example
		"明天的潮汐":                                 "tides",
		"erase that directory":                  "purge", // synonyms
		"删除目录":                                  "purge",
		"the git log":                           "history", // the longer keyword
		"the LOGS":                              "journal",
		"请分诊一下":                                 "journal",
		"in C++":                                "native",
		"plan c":                                "",
		"catnip":                                "", // keywords are whole words
		"unseal secrets":                        "",
		"is it the":                             "",
		strings.Repeat("zz ", 4000) + "bitmaps": "", // past the part that is ranked
	} {
		if ranking := r.Rank(request); first(ranking) != want {
			t.Errorf("%.30q: want %q, got %s", request, want, describe(ranking))
		}
	}
	if r.Rank("reconsile").Confident {
		t.Error("a few letters gave confidence")
	}
	if r.Route("~vault").Branch != router.BranchSkill {
		t.Error("a hidden skill cannot be called")
	}
}

func TestPriorityAndSpecificity(t *testing.T) {
	list := []router.Skill{
		{Name: "a", Description: "Handles PDF forms, spreadsheets, slides, letters and calendars."},
		{Name: "b", Description: "Handles PDF forms."},
		{Name: "c", Description: "Handles PDF forms."},
		{Name: "d", Description: "Waters plants.", Priority: math.MaxInt},
	}
	for _, c := range []struct {
		priority int
		want     []string
	}{{0, []string{"b", "c", "a"}}, {1, []string{"c", "b", "a"}}} {
		list[2].Priority = c.priority
		var got []string
		for _, candidate := range newRouter(t, router.Table{Skills: list}).Rank("a pdf form").Candidates {
			got = append(got, candidate.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("priority %d: got %q", c.priority, got)
		}
	}
}

func TestEmbeddingsAreFusedIn(t *testing.T) {
	r := newRouter(t, router.Table{Skills: described})
	cosines := map[string]float64{"tides": 0.8, "purge": 0.2, "invoices": 0.1, "vault": 0.99, "stranger": 1, "native": math.NaN()}
	ranking := r.RankWith("when is the sea highest", cosines)
	checkRanking(t, ranking)
	if first(ranking) != "tides" || !ranking.Confident || !strings.Contains(ranking.Candidates[0].Why(), "embedding") {
		t.Error(describe(ranking))
	}
	if ranking := r.RankWith("hello", map[string]float64{"tides": 0.82, "purge": 0.8}); ranking.Confident {
		t.Errorf("a small lead gave confidence: %s", describe(ranking))
	}
	if !reflect.DeepEqual(r.RankWith("bitmaps", map[string]float64{"tides": 0.7, "purge": 0.7}), r.Rank("bitmaps")) {
		t.Error("equal cosines changed the result")
	}
}

func TestAKeywordOutweighsTheEmbeddingsAlone(t *testing.T) {
	r := newRouter(t, router.Table{Skills: []router.Skill{{Name: "tracker", Keywords: []string{"triage"}}, {Name: "clinic"}}})
	ranking := r.RankWith("triage these", map[string]float64{"tracker": 0.1, "clinic": 0.6})
	checkRanking(t, ranking)
	if first(ranking) != "tracker" {
		t.Error(describe(ranking))
	}
}

func checkRanking(t rapid.TB, ranking router.Ranking) {
	t.Helper()
	if len(ranking.Candidates) > 5 || ranking.Confident && len(ranking.Candidates) == 0 {
		t.Fatalf("got %+v", ranking)
	}
	above := math.MaxFloat64
	for _, c := range ranking.Candidates {
		explained := math.Abs(c.SumOfParts()-c.Score) < 1e-9
		if !explained || c.Score <= 0 || c.Score > above {
			t.Fatalf("got %+v", ranking)
		}
		above = c.Score
	}
}

func TestRankingIgnoresTheOrderOfTheTable(t *testing.T) {
	text := rapid.StringMatching(`((red|green|blue|the|file|文件|搜索|readFile) ){0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		list := skills("k", "l", "n", "p", "q", "r", "u", "v")[:rapid.IntRange(0, 8).Draw(t, "skills")]
		for i := range list {
			list[i].Description, list[i].Keywords = text.Draw(t, "description"), []string{text.Draw(t, "keyword")}
			list[i].Priority = rapid.IntRange(-20, 20).Draw(t, "priority")
		}
		a, _ := router.New(router.Table{Skills: list})
		b, _ := router.New(router.Table{Skills: rapid.Permutation(list).Draw(t, "order")})
		request := text.Draw(t, "request")
		checkRanking(t, a.Rank(request))
		if !slices.EqualFunc(a.Rank(request).Candidates, b.Rank(request).Candidates, func(x, y router.Candidate) bool { return math.Abs(x.Score-y.Score) < 1e-5 }) {
			t.Fatalf("%+v, but %+v", a.Rank(request), b.Rank(request))
		}
	})
}

func TestConfidenceNeedsALead(t *testing.T) {
	list := []router.Skill{{Name: "k", Description: "Waters garden plants."}, {Name: "b", Description: "Waters garden plants."}, {Name: "c", Description: "Feeds hungry goldfish."}}
	r := newRouter(t, router.Table{Skills: list})
	if tie := r.Rank("water the garden plants"); !tie.Plausible || tie.Confident {
		t.Errorf("a tie: %+v", tie)
	}
	if clear := r.Rank("feed the hungry goldfish some plants"); !clear.Confident {
		t.Errorf("a lead: %+v", clear)
	}
}
