package flow

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	cronAliases = []string{"@hourly", "@daily", "@midnight", "@weekly", "@monthly"}
	toSeven     = lazyregexp.New(`^(?:(\w+)-)?7(?:/(\d+))?$`)
	weekdays    = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// star is the bit by which the cron library marks a field written as "*".
const star = 1 << 63

func (f *flowFile) checkSchedule() {
	schedule := f.scalar("schedule")
	if schedule.text == "" {
		if trigger := f.scalar("trigger"); strings.EqualFold(trigger.text, "schedule") {
			f.warnf(trigger.line, `the trigger is schedule, but there is no schedule; add one, such as schedule: "0 5 * * mon"`)
		}
		return
	}
	spec, err := parseCron(schedule.text)
	if err != nil {
		f.errorf(schedule.line, "the schedule %q does not parse: %v", schedule.text, err)
		return
	}
	switch least, most := firesInAMonth(spec); {
	case most == 0:
		f.errorf(schedule.line, "the schedule %q never fires: none of its months has that day", schedule.text)
	case (spec.Dom|spec.Dow)&star == 0:
		times := strconv.Itoa(most)
		if least < most {
			times = fmt.Sprintf("%d to %d", least, most)
		}
		f.warnf(schedule.line, "the schedule %q fires %s times a month: with both day fields set, a day that matches either one counts; set one of them to *",
			schedule.text, times)
	}
}

func parseCron(text string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(strings.ToLower(text))
	switch {
	case len(fields) == 5:
		fields[4] = sundayAsZero(fields[4])
	case len(fields) != 1 || !slices.Contains(cronAliases, fields[0]):
		return nil, errors.New("want five fields (minute, hour, day, month, weekday) or one of " + strings.Join(cronAliases, ", "))
	}
	schedule, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ": strconv.")
		return nil, errors.New(cause)
	}
	spec, ok := schedule.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("it is not a cron line")
	}
	return spec, nil
}

// sundayAsZero rewrites weekdays that end at 7, which the library does not take.
func sundayAsZero(field string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		m := toSeven.FindStringSubmatch(item)
		if m == nil {
			continue
		}
		from, err := strconv.Atoi(m[1])
		if err != nil {
			from = slices.Index(weekdays, m[1])
		}
		every, err := strconv.Atoi(m[2])
		if err != nil {
			every = 1
		}
		switch {
		case m[1] == "" || from == 7:
			items[i] = "0"
		case from >= 0 && from < 7 && every > 0:
			items[i] = fmt.Sprintf("%d-6/%d", from, every)
			if (7-from)%every == 0 {
				items[i] += ",0"
			}
		}
	}
	return strings.Join(items, ",")
}

// firesInAMonth returns the fewest and the most runs in a month that the
// schedule covers, over the 28 years after which the calendar repeats.
func firesInAMonth(spec *cron.SpecSchedule) (least, most int) {
	has := func(field uint64, n int) bool { return field&(1<<n) != 0 }
	var counts []int
	for month := range 28 * 12 {
		first := time.Date(2001, time.Month(1+month), 1, 0, 0, 0, 0, time.UTC)
		if !has(spec.Month, int(first.Month())) {
			continue
		}
		days := 0
		for day := first; day.Month() == first.Month(); day = day.AddDate(0, 0, 1) {
			date, weekday := has(spec.Dom, day.Day()), has(spec.Dow, int(day.Weekday()))
			if date && weekday || (spec.Dom|spec.Dow)&star == 0 && (date || weekday) {
				days++
			}
		}
		counts = append(counts, days*bits.OnesCount64(spec.Hour&^star)*bits.OnesCount64(spec.Minute&^star))
	}
	if len(counts) == 0 {
		return 0, 0
	}
	return slices.Min(counts), slices.Max(counts)
}
