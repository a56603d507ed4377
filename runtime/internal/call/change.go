package call

import "time"

// Item is one change, or many that are summed up, as a person is shown them.
type Item struct {
	// Text is one line, such as "create src/a.go".
	Text string
	// Notes are lines that belong under it: what a count must not hide, or commits and refs.
	Notes []string
	// Diff is that of an item's only change. It is empty if they are summed up.
	Diff  string
	Paths []string
}

// Author says, in words for the list of changes, who wanted one and what made it.
type Author struct{ Who, What string }

// Applied is a change that is on record for undoing.
type Applied struct {
	Time time.Time
	Author
	// Summary holds the first lines of what was shown, and Paths counts all that changed.
	Summary []string
	Paths   int
	// TooLarge says that it cannot be undone.
	TooLarge bool
}

// Review is what applying a draft would do.
type Review struct {
	// Changes, Summary and Warning are as in a Question.
	Changes []Change
	Summary []Item
	Warning string
	// Ask says that a Supervisor postponed some change, and NeedsPerson why only
	// a person may agree to it.
	Ask         bool
	NeedsPerson []string
	// Conflicts tell what was edited meanwhile, and how the Changes spare it.
	Conflicts []string
	// Commands are the last that ran against the draft, the oldest first.
	Commands []Result
}

// Result is how a command ended.
type Result struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	// Outdated says that files have changed since.
	Outdated bool `json:"outdated,omitempty"`
}
