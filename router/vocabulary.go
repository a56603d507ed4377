package router

import (
	_ "embed"
	"strings"
	"sync"
)

// stopWords carry grammar or courtesy, and say nothing of the job that is asked for.
var stopWords = sync.OnceValue(func() map[string]bool {
	return setOf(`
		a an the this that these those some any each every either neither both all such other another own same
		i me my mine myself we us our ours you your yours yourself he him his she her hers it its itself they them their
		someone something anyone anything everyone everything
		what which who whom whose when where why how whether
		am is are was were be been being have has had having do does did doing
		can could may might must shall should will would ought cannot
		s t d m ll re ve don doesn didn isn aren wasn weren won wouldn couldn shouldn haven hasn
		and or but nor so yet if then than because as while although though unless until
		of in on at by for with without from to into onto about over under between through during via per within
		up out off there here not no yes too very just also only really quite more most much many
		please kindly thanks thank hello hi hey ok okay sorry
		的 了 吗 呢 吧 啊 呀 哦 嗯 我 你 您 他 她 它 们 这 那 是 在 和 与 及 或 也 都 就 很 请 把 被 个 些 么 什 哪 谢`)
})

// fillerStems are words that frame a request of any kind. Descriptions seldom use them, so
// they would pass for rare and telling words if they were not marked down.
var fillerStems = sync.OnceValue(func() map[string]bool {
	return stemsOf(`
		want need like wish hope try let help assist give provide tell show know get make use look see go take
		able possible way thing good great nice well sure new specific specifically particular certain include
		information detail now today current currently one
		想 要 需 帮 忙 给 能 可 以 一 下 有 为 好 看 怎 样 如 何
		需要 想要 希望 帮忙 帮助 可以 能否 一下 如何 知道 告诉 提供 进行 使用 现在 今天 最近 目前 相关 关于 信息 情况`)
})

//go:embed synonyms.txt
var synonymGroups string

// meanings maps a stem to the first word of its group of synonyms.
var meanings = sync.OnceValue(func() map[string]string {
	groups := map[string]string{}
	for line := range strings.Lines(synonymGroups) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		for _, word := range words {
			groups[stem(word)] = words[0]
		}
	}
	return groups
})

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func stemsOf(words string) map[string]bool {
	stems := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		stems[stem(word)] = true
	}
	return stems
}
