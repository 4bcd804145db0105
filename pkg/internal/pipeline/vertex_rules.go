package pipeline

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

const defaultMaxReplicas = 50

var (
	reservedContainers = strings.Fields("numa init udf udsource udsink fb-udsink ons-udsink transformer udsi init-side-inputs side-inputs-synchronizer monitor")
	countOrPercentage  = regexp.MustCompile(`^(\d+%?)?$`)
	awsAccount         = regexp.MustCompile(`^\d{12}$`)
	awsRole            = regexp.MustCompile(`^arn:aws[\w-]*:iam::\d{12}:role/.+`)
)

func (p *Pipeline) checkVertex(r report, v *Vertex) {
	checkName(r, v.At, v.Name)
	service := p.Name + "-" + v.Name + "-headless"
	r.require(len(service) <= 63, v.At, "the name is too long: the Service %s has more than 63 characters", service)
	r.require(p.Vertex(v.Name) == v, v.At, "another vertex has this name")
	parts := present(map[string]bool{"source": v.Source != nil, "udf": v.UDF != nil, "sink": v.Sink != nil})
	r.require(len(parts) == 1, v.At, "a vertex needs exactly one of source, udf and sink")
	checkWorkload(r, &v.Workload)
	r.require(v.Scale.Cron == nil || v.Source != nil, v.Scale.At, "scale.cron is for sources only")
	r.require(v.Source == nil || len(v.Sidecars) == 0, v.At, "a source cannot have sidecars")

	isReduce := v.IsReduce()
	if p.isOrdered(v) && v.Source == nil && !isReduce {
		r.require(v.Scale.Min == nil && v.Scale.Max == nil, v.Scale.At, "an ordered map or sink cannot set scale.min or scale.max")
	}
	if v.Partitions != nil {
		r.require(*v.Partitions >= 0, v.At, "partitions must not be negative")
		r.require(*v.Partitions <= 1 || v.Source == nil && (!isReduce || v.UDF.GroupBy.Keyed), v.At, "a source or an unkeyed reduce has one partition")
	}
	if isReduce {
		checkGroupBy(r, v.UDF.GroupBy)
		serving := slices.ContainsFunc(p.Vertices, func(v *Vertex) bool { return v.Source != nil && v.Source.Serving != nil })
		r.require(!serving, v.At, "a pipeline with a serving source cannot reduce")
	}
}

func checkWorkload(r report, w *Workload) {
	for _, container := range slices.Concat(w.Sidecars, w.InitContainers) {
		r.require(!slices.Contains(reservedContainers, container.Name), container.At, "Numaflow keeps the container name %q for itself", container.Name)
	}
	update := w.UpdateStrategy
	r.require(countOrPercentage.MatchString(string(update.RollingUpdate.MaxUnavailable)), update.At, "maxUnavailable must be a whole number or a percentage")
	s := w.Scale
	r.require(s.Min == nil || *s.Min <= *cmp.Or(s.Max, new(uint(defaultMaxReplicas))), s.At, "scale.min is greater than scale.max")
	if s.Cron == nil {
		return
	}
	r.require(!s.Disabled, s.At, "scale.cron needs autoscaling, which scale.disabled turns off")
	if _, err := timefmt.LoadZone(cmp.Or(s.Cron.Timezone, "UTC")); err != nil {
		r.errorf(s.At, "scale.cron: %v", err)
	}
	r.require(len(s.Cron.Schedules) > 0, s.At, "scale.cron needs schedules")
	for _, schedule := range s.Cron.Schedules {
		r.require(schedule.Min != nil && schedule.Max != nil && *schedule.Min <= *schedule.Max, schedule.At, "a schedule needs min ≤ max")
		start, end := strings.Fields(schedule.Start), strings.Fields(schedule.End)
		r.require(len(start) == 6 && len(end) == 6 && slices.Equal(start[3:], end[3:]) && !slices.Equal(start, end), schedule.At,
			"a schedule's start and end need six fields each, and differ only in the time of day")
	}
}

func checkGroupBy(r report, g *groupBy) {
	w := g.Window
	windows := present(map[string]bool{"fixed": w.Fixed != nil, "sliding": w.Sliding != nil, "session": w.Session != nil, "accumulator": w.Accumulator != nil})
	r.require(len(windows) == 1, g.At, "a reduce needs exactly one window: fixed, sliding, session or accumulator")
	r.require(w.Fixed == nil || w.Fixed.Length > 0, g.At, "a fixed window needs a length")
	r.require(w.Sliding == nil || w.Sliding.Length > 0 && w.Sliding.Slide > 0, g.At, "a sliding window needs a length and a slide")
	if timed := cmp.Or(w.Session, w.Accumulator); timed != nil {
		r.require(timed.Timeout > 0, g.At, "this window needs a timeout")
	}
	s := g.Storage
	storage := present(map[string]bool{"emptyDir": s.EmptyDir != nil, "no_store": s.NoStore != nil, "persistentVolumeClaim": s.PersistentVolumeClaim != nil})
	r.require(len(storage) == 1, g.At, "a reduce needs exactly one storage: persistentVolumeClaim, emptyDir or no_store")
}

// checkParts checks a source, udf or sink, wherever it stands.
func checkParts(r report, v *Vertex) {
	for role, holder := range v.holders() {
		r.of(Label(v.Name, role)).require(holder.Container != nil && holder.Container.Image != "", holder.At, "a container with an image is needed here")
	}
	if source := v.Source; source != nil {
		r.require(len(source.kinds()) == 1, source.At, "a source needs exactly one kind, such as udsource: {…} or http: {}, but has %d", len(source.kinds()))
		checkSQS(r, source.SQS)
		if g := source.Generator; g != nil {
			_, err := base64.StdEncoding.DecodeString(g.ValueBlob)
			r.require(err == nil, g.At, "valueBlob must be base64")
		}
	}
	if v.Sink == nil {
		return
	}
	for role, d := range v.Sink.Destinations {
		r := r.of(Label(v.Name, role))
		r.require(len(d.kinds()) == 1, d.At, "a sink needs exactly one kind, such as udsink: {…} or log: {}, but has %d", len(d.kinds()))
		r.require(d.Serve == nil, d.At, "a serve sink belongs in a ServingPipeline")
		checkSQS(r, d.SQS)
	}
	retry := v.Sink.RetryStrategy
	backoff := retry.Backoff
	r.require(retry.OnFailure != "fallback" || v.Sink.Fallback != nil, retry.At, "onFailure: fallback needs a fallback sink")
	r.require(backoff.Steps == nil || *backoff.Steps > 0, retry.At, "backoff.steps must not be 0")
	r.require(backoff.Factor == nil || *backoff.Factor >= 1, retry.At, "backoff.factor must be at least 1")
	r.require(backoff.Cap == 0 || backoff.Cap >= cmp.Or(backoff.Interval, time.Millisecond), retry.At, "backoff.cap must be at least the interval")
	r.require(0 <= backoff.Jitter && backoff.Jitter < 1, retry.At, "backoff.jitter must be from 0 to below 1")
}

func checkSQS(r report, s *sqs) {
	if s != nil {
		r.require(s.Region != "" && s.Queue != "", s.At, "sqs needs awsRegion and queueName")
		r.require(awsAccount.MatchString(s.Account), s.At, "queueOwnerAWSAccountID must be 12 digits")
		r.require(s.AssumeRole == nil || awsRole.MatchString(s.AssumeRole.ARN), s.At, "roleArn must look like arn:aws:iam::<account>:role/<name>")
	}
}
