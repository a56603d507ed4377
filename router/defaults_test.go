package router_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/skill/builtin"
	"cordon/internal/skill/skilldoc"
	"cordon/router"
)

// defaultRouter holds the built-in skills and the routes of the default agent.hcl.
func defaultRouter(t *testing.T, others ...router.Skill) *router.Router {
	t.Helper()
	dir := t.TempDir()
	cfg, err := config.Load(config.Options{Dir: dir, Home: dir, SystemPolicy: filepath.Join(dir, "none")})
	if err != nil {
		t.Fatal(err)
	}
	table := router.Table{Skills: others, Meta: []string{"help", "exit"}, Routes: map[string]string{}, Aliases: map[string]string{}}
	for name, alias := range cfg.Aliases {
		table.Aliases[name] = alias.Target
	}
	for _, b := range builtin.Skills() {
		doc, err := skilldoc.Parse(b.Name, b.Doc)
		if err != nil {
			t.Fatal(err)
		}
		skill := router.Skill{Name: doc.Name, Description: doc.Description}
		for name, route := range cfg.Routes {
			if route.Skill == skill.Name {
				table.Routes[name] = route.Skill
				skill.DefaultKeywords, skill.Examples, skill.Priority = route.Keywords, route.Examples, route.Priority
			}
		}
		table.Skills = append(table.Skills, skill)
	}
	return newRouter(t, table)
}

func TestDefaultTableIsSound(t *testing.T) {
	if problems := defaultRouter(t).Problems(); len(problems) > 0 {
		t.Error(problems)
	}
}

// These requests are model-written and model-labelled. They guard against
// regressions and are no measure of accuracy.
var ordinaryRequests = map[string][]string{
	"file.read":      {"open README.md", "print the first 20 lines of server.py", "read notes.txt to me", "display the contents of the license", "读一下 main.go", "打开配置文件"},
	"file.list":      {"list the files in docs", "what's in this folder?", "show the directory tree", "列出 src 下的文件", "当前目录里有什么", "看看有哪些文件夹"},
	"file.search":    {"search for deprecated in the codebase", "grep for panic", "find all occurrences of localhost", "which files mention the old API", "搜索所有的 TODO", "在代码里查找 timeout", "哪里用到了这个变量"},
	"file.write":     {"create a file called hello.txt", "write these notes to ideas.md", "save the result to out.txt", "创建一个 README 文件", "把这段话保存到 notes.txt", "写一个新文件"},
	"file.edit":      {"replace foo with bar in main.go", "edit the Makefile", "change the timeout to 30 in settings.py", "apply this patch", "fix the spelling mistake in the docs", "把 8080 改成 9090", "修改配置里的端口", "替换文件中的版本号"},
	"file.remove":    {"delete old.log", "remove the file notes.txt", "删除 a.txt"},
	"file.move":      {"rename a.txt to b.txt", "move main.go into cmd", "把 a.txt 重命名为 b.txt"},
	"file.diff":      {"compare old.txt and new.txt", "diff a.go b.go", "how do these two configs differ?", "show the differences between v1.json and v2.json", "比较这两个文件", "a.txt 和 b.txt 有什么区别"},
	"code.outline":   {"outline server.go", "what functions are defined in utils.py?", "show the classes and methods in this source file", "给我这个文件的大纲", "main.go 里有哪些函数", "list the classes in models.py"},
	"proc.run":       {"run go vet", "execute npm install", "run the unit tests please", "compile the project", "run git status", "运行测试", "执行 make build", "编译一下项目"},
	"proc.jobs":      {"start the server in the background", "what jobs are running?", "kill the background process", "stop the dev server", "在后台启动服务", "停止后台任务"},
	"text.summarize": {"summarize this article", "tldr of DESIGN.md", "what are the main points of the report?", "give me a short summary of the changelog", "总结一下这篇文档", "帮我概括这份报告"},
	"text.extract":   {"extract all URLs from notes.md", "get the email addresses out of contacts.txt", "pull out the code blocks", "extract the tables from the report", "提取文档里的邮箱", "把所有链接抽取出来"},
	"data.convert":   {"convert data.csv to json", "turn config.yaml into toml", "export this JSON as CSV", "transform the TSV to YAML", "把 YAML 转成 JSON", "将这个表格转换为 CSV"},
	"data.query":     {"filter users.json where age is over 30", "query the name field with jq", "count the records in orders.csv", "what is the version field in package.json?", "筛选出状态为 open 的记录", "查询 JSON 里的 name 字段"},
	"web.fetch":      {"fetch https://example.com/docs", "download this page", "what does https://example.org say?", "get the response from this API url", "抓取这个网页", "看看这个网址的内容"},
}

func TestOrdinaryRequestsReachTheDefaultSkills(t *testing.T) {
	r := defaultRouter(t)
	for _, b := range builtin.Skills() {
		if len(ordinaryRequests[b.Name]) == 0 {
			t.Errorf("no request is for %s", b.Name)
		}
	}
	for want, requests := range ordinaryRequests {
		for _, request := range requests {
			if ranking := r.Rank(request); !ranking.Plausible || ranking.Candidates[0].Name != want {
				t.Errorf("%q: want %s, got %s", request, want, describe(ranking))
			}
		}
	}
}

func TestVaguerRequestsFindTheSkillAmongTheCandidates(t *testing.T) {
	r := defaultRouter(t)
	for request, want := range map[string]string{
		"where is parseConfig called?":   "file.search",
		"list the symbols in parser.rs":  "code.outline",
		"show me what's in config.yaml":  "file.read",
		"显示 README 的前十行":                 "file.read",
		"which files are under internal": "file.list",
		"find all files named *.proto":   "file.list",
		"make a new empty .gitignore":    "file.write",
	} {
		if ranking := r.Rank(request); !slices.ContainsFunc(ranking.Candidates, func(c router.Candidate) bool { return c.Name == want }) {
			t.Errorf("%q: want %s, got %s", request, want, describe(ranking))
		}
	}
}

func TestSmallTalkAbstains(t *testing.T) {
	r := defaultRouter(t)
	for _, request := range slices.Concat([]string{
		"", "?", "hello", "good morning!", "thanks, that was great", "how are you today?", "who are you", "tell me a joke",
		"what is the capital of France?", "I love pizza", "what's the weather like in Oslo", "why is the sky blue",
		"what is 17 times 23", "never mind", "you are wrong", "book a table for two tonight", "what time is it", "asdf qwerty",
		"find a hotel in Tokyo", "open the window",
	}, []string{
		"你好", "谢谢你", "今天天气怎么样", "讲个笑话", "你叫什么名字", "我有点累了", "晚饭吃什么好", "法国的首都是哪里", "再见",
	}) {
		if ranking := r.Rank(request); ranking.Confident {
			t.Errorf("%q: %s", request, describe(ranking))
		}
	}
}

func TestEachTermThatIsShownHasText(t *testing.T) {
	if why := defaultRouter(t).Rank("找 a.go").Candidates[0].Why(); !strings.Contains(why, "找") || strings.Contains(why, ", ,") || strings.Contains(why, ", )") || strings.Contains(why, "(,") {
		t.Error(why)
	}
}

func TestDefaultKeywordsYield(t *testing.T) {
	r := defaultRouter(t,
		router.Skill{Name: "trips", Description: "Books a hotel or a flight."},
		router.Skill{Name: "notes", Description: "Keeps notes."},
		router.Skill{Name: "pdf", Description: "Reads PDF documents."},
		router.Skill{Name: "diagram", Description: "Draws Mermaid flowcharts."},
		router.Skill{Name: "papers", Description: "Knows academic papers on astronomy, biology, chemistry, geology and medicine."},
		router.Skill{Name: "shredder", Keywords: []string{"junk"}},
	)
	for request, want := range map[string]string{
		"find a hotel in Tokyo":                  "trips",       // nothing in it is about the workspace
		"find the hotel in main.go":              "file.search", // but here it is
		"delete notes.txt":                       "file.remove", // a file's name is no subject
		"read report.pdf":                        "pdf",         // but a format is
		"turn this text into Mermaid flowcharts": "diagram",     // the better match
		"erase the junk left in the project":     "shredder",    // a keyword that someone chose
		"for a project on coral reefs, glaciers, monsoons and volcanoes I must collect academic papers": "papers", // one word of many
	} {
		if ranking := r.Rank(request); first(ranking) != want {
			t.Errorf("%q: want %s, got %s", request, want, describe(ranking))
		}
	}
}

func TestBuiltInsYieldInARequestAboutSomethingElse(t *testing.T) {
	r := defaultRouter(t, router.Skill{Name: "shopping", Description: "Knows what shops sell, with reviews of phones, cameras and other goods."})
	for request, want := range map[string]string{
		"compare the reviews of different phones": "shopping",
		"compare the reviews in different files":  "file.diff",
	} {
		if ranking := r.Rank(request); first(ranking) != want {
			t.Errorf("%q: want %s, got %s", request, want, describe(ranking))
		}
	}
}
