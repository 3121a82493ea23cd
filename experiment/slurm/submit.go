package slurm

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/lazy"
)

// usualWidth is Slurm's default MaxArraySize, which every index of an array must be below.
const usualWidth = 1001

// tooWide is what sbatch says of an array past MaxArraySize or max_array_tasks.
const tooWide = "Invalid job array specification"

// submit queues the shards, which ascend, in as many arrays as the cluster's limit needs.
func (a *Array) submit(ctx context.Context, shards []int) error {
	if err := os.MkdirAll(a.logs, 0o777); err != nil {
		return err
	}
	options, throttle := takeThrottle(a.Sbatch, os.Getenv("SBATCH_ARRAY_INX"))
	a.logOf = map[int]string{}
	var follow []string
	for width := min(a.Shards, usualWidth); len(shards) > 0; {
		offset := shards[0] / width * width
		n, _ := slices.BinarySearch(shards, offset+width)
		answer, err := a.submitArray(ctx, slices.Concat(options, follow), shards[:n], offset, throttle)
		if err != nil && width > 1 && strings.Contains(err.Error(), tooWide) {
			width = (width + 1) / 2
			continue
		} else if err != nil {
			return err
		}
		id, cluster, _ := strings.Cut(answer, ";")
		if err := a.remember(cluster); err != nil {
			return err
		}
		follow = onCluster(cluster)
		if cluster != "" {
			cluster = " on the cluster " + cluster
		}
		fmt.Fprintf(a.Log, "Submitted %d of %d shards as Slurm job %s%s.\n", n, a.Shards, id, cluster)
		if throttle != "" { // it holds within one array, so the arrays go in turn
			follow = append(follow, "--dependency=afterany:"+id)
		}
		shards = shards[n:]
	}
	return nil
}

// submitArray queues one array, whose task i runs the shard offset+i. It returns ID or ID;CLUSTER.
func (a *Array) submitArray(ctx context.Context, options []string, shards []int, offset int, throttle string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	stem := fmt.Sprintf("%s-%d", a.name, offset)
	script := filepath.Join(a.logs, stem+".sh")
	err = atomicfile.Write(script, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "#!/bin/sh\ncd %s || exit\nexec %s=\"$((SLURM_ARRAY_TASK_ID + %d))\"/%d %s\n",
			shellescape.Quote(here), shellescape.QuoteCommand([]string{a.Program, a.Flag}), offset, a.Shards, shellescape.QuoteCommand(a.Args))
		return err
	})
	if err != nil {
		return "", err
	}
	var tasks []int
	for _, shard := range shards {
		tasks = append(tasks, shard-offset)
		a.logOf[shard] = filepath.Join(a.logs, fmt.Sprintf("%s+%d.log", stem, shard-offset))
	}
	// The last of a repeated option wins, and these must hold. Slurm reads % in a path as a pattern.
	output := filepath.Join(strings.ReplaceAll(a.logs, "%", "%%"), stem+"+%a.log")
	out, err := call(ctx, "sbatch", slices.Concat(options, []string{"--parsable", "--job-name=" + a.name, "--array=" + ranges(tasks) + throttle, "--output=" + output, script})...)
	return out[strings.LastIndex(out, "\n")+1:], err // a site's wrapper may print a notice first
}

var arrayOption = lazy.Regexp(`^(?:-a|--arr(?:ay?)?\b=?)(.*)$`)

// takeThrottle removes --array from a user's options, as the shards decide the
// indices. It returns the limit on tasks at once, "%N", of that or else of byDefault.
func takeThrottle(options []string, byDefault string) (rest []string, throttle string) {
	array := byDefault
	for i := 0; i < len(options); i++ {
		match := arrayOption().FindStringSubmatch(options[i])
		if match == nil {
			rest = append(rest, options[i])
		} else if array = match[1]; array == "" && i+1 < len(options) {
			i++
			array = options[i]
		}
	}
	if at := strings.Index(array, "%"); at >= 0 {
		throttle = array[at:]
	}
	return rest, throttle
}

// ranges writes ascending numbers as sbatch takes them: 0-3,7.
func ranges(numbers []int) string {
	var b strings.Builder
	for i, n := range numbers {
		switch {
		case i == 0 || numbers[i-1] != n-1:
			b.WriteString("," + strconv.Itoa(n))
		case i == len(numbers)-1 || numbers[i+1] != n+1:
			b.WriteString("-" + strconv.Itoa(n))
		}
	}
	return strings.TrimPrefix(b.String(), ",")
}
