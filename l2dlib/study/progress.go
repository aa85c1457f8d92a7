package study

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows how much of the training is done and the time left: as a bar on a terminal, and
// as a line now and then in a log or a notebook.
type progress struct {
	lock    sync.Mutex
	out     io.Writer
	bar     *progressbar.ProgressBar
	total   int
	done    float64
	started time.Time
	printed time.Time
}

const ticksPerNetwork = 1000

// follow returns the function that one training reports its share done to.
func (p *progress) follow(what string) func(share float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.started.IsZero() { // Not sooner, or a download would count towards the time left.
		p.started, p.printed = time.Now(), time.Now()
		if file, ok := p.out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			p.bar = progressbar.NewOptions(p.total*ticksPerNetwork, progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(24),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
	}
	reported := 0.0
	return func(share float64) {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.done, reported = p.done+share-reported, share
		p.show(fmt.Sprintf("%d/%d %s", min(int(p.done)+1, p.total), p.total, what))
	}
}

func (p *progress) show(what string) {
	const lineEvery = 15 * time.Second
	if p.bar != nil {
		p.bar.Describe(what)
		_ = p.bar.Set(int(p.done * ticksPerNetwork)) // A display that fails must not stop training.
	} else if time.Since(p.printed) >= lineEvery {
		left := time.Duration(float64(time.Since(p.started)) * (float64(p.total)/p.done - 1))
		fmt.Fprintf(p.out, "training %s: %.0f%% done, about %v left\n", what, 100*p.done/float64(p.total), left.Round(time.Second))
		p.printed = time.Now()
	}
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
