//nolint:misspell // one job is to correct a typo
package main

// project is the workspace that every job starts with.
var project = files{
	"README.md":        "# Lantern\n\nLantern keeps a list of lamps.\n\nYou will recieve a report each week.\n",
	"config.json":      "{\n  \"name\": \"lantern\",\n  \"port\": 8143,\n  \"debug\": false\n}\n",
	"team.csv":         "name,city,age\nAda,Lagos,36\nBo,Oslo,52\nCy,Lima,29\n",
	"notes/todo.txt":   "buy wicks\nfix the door\n",
	"notes/meeting.md": "# Meeting\n\nThe launch is on 14 March.\nQuestions go to help@example.org.\n",
	"src/lamps.py":     "def count_lamps(rows):\n    return len(rows)\n\n\ndef brightest(rows):\n    return max(rows)\n",
	"src/report.py":    "from lamps import count_lamps\n\nRETRY_LIMIT = 17\n\nprint(count_lamps([3, 5]))\n",
	"greet.sh":         "echo Helo\n",
	"test.sh":          "if [ \"$(sh greet.sh)\" = Hello ]; then echo PASS; else echo 'FAIL: greet.sh must print Hello'; exit 1; fi\n",
	"total.sh":         "echo $((391 * 17))\n",
	"old.log":          "nothing happened\n",
}

var jobs = []job{
	{name: "read-value", prompt: "Which port does config.json set?", answer: []string{"8143"}},
	{name: "read-prose", prompt: "According to notes/meeting.md, when is the launch?", answer: []string{"14", "March"}},
	{name: "list", prompt: "Which files are in the notes folder?", answer: []string{"todo.txt", "meeting.md"}},
	{name: "find-files", prompt: "Find all the Python files in this project.", answer: []string{"lamps.py", "report.py"}},
	{name: "search-value", prompt: "What is RETRY_LIMIT set to in this project?", answer: []string{"17"}},
	{name: "search-place", prompt: "Which file defines the function brightest?", answer: []string{"lamps.py"}},
	{name: "outline", prompt: "Which functions does src/lamps.py define?", answer: []string{"count_lamps", "brightest"}},
	{name: "table", prompt: "In team.csv, which city does Bo live in?", answer: []string{"Oslo"}, never: []string{"Lagos", "Lima"}},
	{name: "address", prompt: "Which email address is in notes/meeting.md?", answer: []string{"help@example.org"}},
	{name: "run", prompt: "Run `sh total.sh` and tell me what it prints.", answer: []string{"6647"}},
	{name: "create", prompt: "Create a file hello.txt that contains: good morning", changes: files{"hello.txt": "good morning"}},
	{name: "typo", prompt: "In README.md, correct the typo recieve to receive.", changes: replacing("recieve", "receive", "README.md")},
	{name: "setting", prompt: "Change the port in config.json to 9000.", changes: replacing("8143", "9000", "config.json")},
	{name: "append", prompt: "Add the line `oil the hinge` at the end of notes/todo.txt.", changes: replacing("door\n", "door\noil the hinge\n", "notes/todo.txt")},
	{name: "drop-line", prompt: "Remove the line about wicks from notes/todo.txt.", changes: replacing("buy wicks\n", "", "notes/todo.txt")},
	{name: "remove", prompt: "Delete old.log.", changes: files{"old.log": gone}},
	{name: "move", prompt: "Rename notes/todo.txt to notes/done.txt.", changes: files{"notes/todo.txt": gone, "notes/done.txt": project["notes/todo.txt"]}},
	{name: "copy-value", prompt: "Read config.json, then write its name value, and nothing else, to name.txt.", changes: files{"name.txt": "lantern"}},
	{name: "rename-symbol", prompt: "Rename the function count_lamps to lamp_count in src/lamps.py and src/report.py.", changes: replacing("count_lamps", "lamp_count", "src/lamps.py", "src/report.py")},
	{name: "fix-test", prompt: "`sh test.sh` fails. Fix greet.sh so that it passes.", changes: files{"greet.sh": "echo Hello"}},
}
