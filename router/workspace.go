package router

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// A request is a line of plain language, taken apart. In "delete notes.txt" the
// name is an operand: it says that a file is meant, and little about notes.
type request struct {
	// words has "file" or "url" in place of each operand.
	words []token
	// operands holds the words within the operands.
	operands []token
	// aboutWorkspace is set if anything in it speaks of files, code or commands.
	aboutWorkspace bool
}

var (
	nameLike   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w./*~:%?=&#@-]*[\w/*]`) })
	identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z]{2,}[A-Z][a-z]|[A-Za-z]+_[A-Za-z]|--[a-z])`) })
)

func parseRequest(text string) request {
	var r request
	r.words = tokenize(nameLike().ReplaceAllStringFunc(norm.NFKC.String(text), func(name string) string {
		kind := operandKind(name)
		if kind == "" {
			r.aboutWorkspace = r.aboutWorkspace || identifier().MatchString(name)
			return name
		}
		r.operands = append(r.operands, tokenize(name)...)
		return " " + kind + " "
	}))
	for _, word := range r.words {
		r.aboutWorkspace = r.aboutWorkspace || word.isOfWorkspace()
	}
	return r
}

// operandKind leaves alone a name such as report.pdf, whose format may call for a skill of its own.
func operandKind(name string) string {
	lower := strings.ToLower(name)
	extension := strings.TrimPrefix(path.Ext(lower), ".")
	switch {
	case strings.HasPrefix(lower, "http://"), strings.HasPrefix(lower, "https://"), strings.HasPrefix(lower, "www."):
		return "url"
	case textExtensions()[extension], wellKnownFiles()[name]:
		return "file"
	case extension == "" && (strings.HasSuffix(name, "/") || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "~/")):
		return "file"
	}
	return ""
}

// length counts the words that are not stop words. Most Chinese words have two characters.
func (r request) length() float64 {
	length := 0.0
	for _, word := range r.words {
		switch {
		case stopWords()[strings.ToLower(word.text)]:
		case word.unspaced:
			length += 0.5
		default:
			length++
		}
	}
	return length
}

func (t token) isOfWorkspace() bool { return workspaceStems()[stem(t.spelling())] }

var textExtensions = sync.OnceValue(func() map[string]bool {
	return setOf(`
		txt md rst log json jsonl yaml yml toml csv tsv xml ini cfg conf env lock hcl tf proto sql html css scss
		go mod py js jsx mjs ts tsx vue rs c h cc cpp hpp java kt swift cs rb php lua sh bat ps1 gradle
		gitignore dockerignore editorconfig bashrc zshrc bak tmp diff patch`)
})

var wellKnownFiles = sync.OnceValue(func() map[string]bool {
	return setOf(`README LICENSE CHANGELOG Makefile Dockerfile Gemfile readme changelog makefile dockerfile`)
})

// workspaceStems are words that seldom have another subject.
var workspaceStems = sync.OnceValue(func() map[string]bool {
	return stemsOf(`
		file filename folder subfolder directory subdirectory dir path repo repository codebase workspace project
		code source src function method module variable config script command shell terminal regex glob line string
		test lint linter compile dependency server background process
		text document doc article markdown url webpage page endpoint json jsonl yaml toml csv tsv
		ls rm mv grep diff jq curl tldr git npm npx yarn pnpm pip pytest cargo gradle mvn docker
		文件 目录 路径 仓库 项目 代码 源码 函数 变量 脚本 命令 终端 正则 配置 测试 编译 依赖 后台 进程 文本 文字 文档 文章 网页 网址`)
})
