# Cordon's defaults, built into the binary. Your own file and a project's file
# are laid over them: see docs/configuration.md.

# No skill sees these. A grant that names one such file literally gets that file.
deny = [
  "**/.env", "**/.env.*", "**/.envrc",

  # Private keys
  "**/*.{pem,key,p12,pfx,ppk,jks,keystore}",
  "**/id_{rsa,dsa,ecdsa,ed25519}{,_sk}",

  # Credential stores
  "**/.{ssh,gnupg,aws,azure,kube,password-store}/**",
  "**/.{netrc,npmrc,pypirc,pgpass,git-credentials,vault-token}", "**/_netrc",
  "**/.config/{gcloud,gh}/**", "**/.config/git/credentials",
  "**/.docker/config.json", "**/.cargo/credentials{,.toml}",
]

# What was read here does not reach the network unless a person agrees.
flow "ask-before-network" {
  after_reading = ["**"]
  network       = "ask"
}

# Uses the only model, or else the one called "main".
agent "default" {}

# Grants. A skill without one has no rights. Writes and commands are asked about.

skill "file.read" {
  grant { read = ["**"] }
}

skill "file.list" {
  grant { read = ["**"] }
}

skill "file.search" {
  grant { read = ["**"] }
}

skill "file.diff" {
  grant { read = ["**"] }
}

skill "code.outline" {
  grant { read = ["**"] }
}

skill "text.summarize" {
  grant { read = ["**"] }
}

skill "text.extract" {
  grant { read = ["**"] }
}

skill "data.convert" {
  grant { read = ["**"] }
}

skill "data.query" {
  grant { read = ["**"] }
}

skill "file.write" {
  grant { write = ["**"] }
}

skill "file.edit" {
  grant { write = ["**"] }
}

skill "proc.run" {
  grant {
    exec "**" { write = ["**"] }
  }

  limits { time = "10m" } # builds and tests take longer than a skill should
}

skill "proc.jobs" {
  grant {
    exec "**" { write = ["**"] }
  }
}

skill "web.fetch" {
  grant {
    ask = ["http"]
    http "https://*/**" {} # any public host
  }
}

# Routes. `~read` calls file.read; keywords and examples rank skills for plain language.

route "read" {
  skill    = "file.read"
  keywords = ["read", "cat", "open", "读取", "读一下", "查看", "打开"]
  examples = ["show me what is in this file", "print lines 10 to 40 of this file", "显示这个文件的前几行内容"]
}

route "ls" {
  skill    = "file.list"
  keywords = ["ls", "list", "folder", "directory", "列出", "目录", "文件夹"]
  examples = ["what files are in src", "list all the markdown files", "这个目录下有哪些文件"]
}

route "search" {
  skill    = "file.search"
  keywords = ["search", "grep", "find", "look for", "files mention", "occurrences", "搜索", "查找", "用到"]
  examples = ["where is this function used or called", "find every TODO in the code", "哪些文件提到了这个词"]
}

route "write" {
  skill    = "file.write"
  keywords = ["write", "create", "save", "new file", "写入", "创建", "新建", "新文件", "保存"]
  examples = ["create a new file with this text", "save these notes to a file", "新建一个文件"]
}

route "edit" {
  skill    = "file.edit"
  keywords = ["edit", "replace", "modify", "typo", "编辑", "修改", "替换", "改成", "改为"]
  examples = ["change the port in the config file", "fix a spelling mistake", "把文件里的旧名字改成新名字"]
}

route "diff" {
  skill    = "file.diff"
  keywords = ["diff", "compare", "比较", "对比", "差异", "区别"]
  examples = ["what is the difference between these two files", "这两个文件有什么不同"]
}

route "outline" {
  skill    = "code.outline"
  keywords = ["outline", "symbols", "what functions", "which functions", "大纲", "符号", "哪些函数"]
  examples = ["which functions and types does this file define", "这个文件定义了哪些函数"]
}

route "run" {
  skill    = "proc.run"
  keywords = ["run", "execute", "shell", "compile", "运行", "执行", "编译"]
  examples = ["run the tests", "build the project with make", "跑测试"]
}

route "jobs" {
  skill    = "proc.jobs"
  keywords = ["jobs", "background", "后台", "进程"]
  examples = ["start the dev server in the background", "stop the running job", "哪些后台任务还在运行"]
}

route "summarize" {
  skill    = "text.summarize"
  keywords = ["summarize", "summarise", "summary", "tldr", "main points", "key points", "总结", "摘要", "概括"]
  examples = ["give me the key points of this document", "这篇文章的要点是什么"]
}

route "extract" {
  skill    = "text.extract"
  keywords = ["extract", "提取", "抽取"]
  examples = ["pull the links and email addresses out of this text", "取出文本里的所有链接"]
}

route "convert" {
  skill    = "data.convert"
  keywords = ["convert", "转换", "转成"]
  examples = ["turn this CSV into JSON", "change the YAML to TOML", "把 CSV 变成 JSON"]
}

route "query" {
  skill    = "data.query"
  keywords = ["query", "jq", "filter", "查询", "筛选"]
  examples = ["get the version field from package.json", "select the rows whose status is open", "取出 JSON 里某个字段的值"]
}

route "fetch" {
  skill    = "web.fetch"
  keywords = ["fetch", "download", "url", "https://", "website", "抓取", "下载", "网页", "网址", "网站"]
  examples = ["get the page at https://example.com", "what does this web page say", "访问这个网址"]
}

aliases = {
  h    = "help"
  q    = "exit"
  quit = "exit"
  grep = "search"
  cat  = "read"
}
