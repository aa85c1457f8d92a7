package study

import (
	"fmt"
	"path/filepath"
	"strconv"

	"l2d/internal/files"
	"l2d/internal/table"
	"l2d/l2dlib"
)

// saveCases writes a run's test cases, with its scores, decisions and outcomes. docs/store.md
// describes the columns.
func (f *family) saveCases(each run, result outcome) error {
	about, cases := f.runner.about, f.learner.Test
	header := []string{
		"case", "label", "prediction", "defer", "expert", "lean", "answer",
		"prediction_right", "expert_right", "system_right", "loss",
	}
	for i, outputs := range result.evidence.Outputs {
		header = append(header, scoreNames(about.Classes, outputs, i)...)
	}
	class := func(class int) string { return table.AsText(about.Classes[class]) }
	outcomes := result.gauge.trial.Outcomes(result.decisions)
	records := [][]string{header}
	for row, decision := range result.decisions {
		answer, expertRight := "", ""
		if reply, answered := replyOf(cases, row, decision.Expert); answered {
			expertRight = number(reply.right)
			if reply.commonest >= 0 {
				answer = class(reply.commonest)
			}
		}
		record := []string{
			strconv.Itoa(f.learner.TestNumber(row)), class(int(cases.Labels[row])), class(decision.Class),
			strconv.FormatBool(decision.Deferred()), table.AsText(about.Experts[decision.Expert]),
			strconv.FormatFloat(decision.Lean, 'g', 7, 64), answer,
			number(cases.Right(row, int32(decision.Class))), expertRight, number(1 - outcomes.Errors.Values[row]),
			number(outcomes.Losses.Values[row] + outcomes.Spent[row]),
		}
		for _, outputs := range result.evidence.Outputs {
			for _, score := range outputs.Row(row) {
				record = append(record, strconv.FormatFloat(float64(score), 'g', -1, 32))
			}
		}
		records = append(records, record)
	}
	return files.WriteCSV(filepath.Join(f.runner.dir, "cases", each.fileName()+".csv"), records)
}

// number rounds to nine decimals, so that a guess and its correction add up to a plain 0 or 1.
func number(value float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.9f", value), 64)
	return strconv.FormatFloat(rounded+0, 'f', -1, 64) // Adding 0 drops the sign of −0.
}

func scoreNames(classes []string, outputs l2dlib.Outputs, network int) (names []string) {
	prefix := "score_"
	if network > 0 {
		prefix = fmt.Sprintf("score%d_", network+1)
	}
	for _, class := range classes {
		names = append(names, prefix+"class_"+class)
	}
	for output := range outputs.Columns - outputs.Classes {
		names = append(names, fmt.Sprint(prefix, "defer_", output+1))
	}
	return names
}

// reply sums up what one expert said of a case, which may be several votes.
type reply struct {
	right     float64
	commonest int
}

func replyOf(cases l2dlib.Cases, row, expert int) (r reply, answered bool) {
	var most float32
	for _, review := range cases.Reviews.Of(row) {
		if int(review.Expert) != expert {
			continue
		}
		r.right += float64(review.Share) * cases.Right(row, review.Answer)
		if review.Share > most {
			r.commonest, most = int(review.Answer), review.Share
		}
	}
	return r, most > 0
}
