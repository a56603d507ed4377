package embedding

import (
	"slices"
	"strings"
	"unicode"
)

// An English model gives Chinese texts cosines that look as telling as any, and they would
// undo a good ranking by words. No model says which languages it reads, so it is given a quiz:
// to pair each question with its answer, with which it shares no character.
var (
	quizQuestions = []string{"明天会下雨吗", "我肚子饿了", "头疼得厉害", "想听首歌", "买哪只股票好", "去巴黎的航班"}
	quizAnswers   = []string{"查询天气预报", "推荐附近的餐厅", "预约医生看病", "播放音乐", "投资理财建议", "预订飞机票"}
)

// isChinese reports whether text has more Chinese characters than other words.
func isChinese(text string) bool {
	characters := 0
	for _, c := range text {
		if unicode.Is(unicode.Han, c) {
			characters++
		}
	}
	others := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) || unicode.Is(unicode.Han, c) })
	return characters > len(others)
}

// passesQuiz allows one mistake. The cache must hold the quiz.
func (c *cache) passesQuiz() bool {
	mistakes := 0
	for i, question := range quizQuestions {
		fit := func(answer string) float64 { return cosine(c.vector(question), c.vector(answer)) }
		if slices.ContainsFunc(quizAnswers, func(other string) bool { return other != quizAnswers[i] && fit(other) >= fit(quizAnswers[i]) }) {
			mistakes++
		}
	}
	return mistakes <= 1
}
