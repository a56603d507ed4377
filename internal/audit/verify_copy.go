package audit

import (
	"fmt"
	"os"
)

// VerifyCopy checks a policy's copy of the log. That holds a chain for each person, from
// wherever their log stood when the policy came, and two of their Cordons may append out of
// order. So each record but a person's first must only find the one before it somewhere.
func VerifyCopy(path, known string) (Verification, error) {
	file, err := os.Open(path)
	if err != nil {
		return Verification{}, fmt.Errorf("reading the copy of the audit log: %w", err)
	}
	defer file.Close()
	v := newVerifier(known)
	c := copyVerifier{verifier: v, hashes: map[string]bool{}, people: map[[2]string]bool{}}
	if err := v.checkFile(file, c.note); err != nil {
		return v.Verification, err
	}
	for _, link := range c.ahead {
		if !c.hashes[link.previous] {
			v.report(path, link.line, "the record before this one was removed or replaced, or could not be copied")
		}
	}
	return v.finish(path), nil
}

type copyVerifier struct {
	*verifier
	hashes map[string]bool
	// people holds each user and machine that has had a record.
	people map[[2]string]bool
	// ahead are the records that came before the one that they follow, if that comes at all.
	ahead []link
}

type link struct {
	line     int
	previous string
}

// note takes the next record, and says what is wrong with it alone.
func (c *copyVerifier) note(r Record, line []byte, number int) (problem string) {
	hash, problem := c.checkHash(line)
	person := [2]string{r.User, r.Machine}
	if c.people[person] && r.Previous != "" && !c.hashes[r.Previous] {
		c.ahead = append(c.ahead, link{number, r.Previous})
	}
	c.hashes[hash], c.people[person] = true, true
	return problem
}
