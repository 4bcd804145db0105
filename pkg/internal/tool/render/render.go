// Package render writes all that a cluster needs to run a pipeline in the short form.
package render

import (
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
)

// Options say what to write.
type Options struct {
	Catalog node.Catalog
	// Shape, if it is set, overrules the file's.
	Shape short.Shape
	// Comment stands above the resources.
	Comment string
}

// Result is a rendering.
type Result struct {
	// YAML is the Pipeline or MonoVertex, and then its Services, claims and ConfigMaps.
	YAML []byte
	// Notes say what the user must still see to, and Absent what the cluster must have that is not here, such as the Secret's keys.
	Notes, Absent []pipeline.Finding
}

// Render depends on no variable of this process, so that no secret can get into the result.
func Render(file pipeline.File, options Options) (*Result, error) {
	var mounts pipeline.Mounts
	defer mounts.Remove()
	// The store is not opened. It only makes each node show whether it would use one.
	local := pipeline.Options{Catalog: options.Catalog, Mounts: &mounts, StateURL: "file:///state"}
	pipelines, findings := pipeline.Parse([]pipeline.File{file}, local)
	p, err := pipeline.One(pipelines, findings)
	if err != nil {
		return nil, err
	}
	if p.Short == nil {
		return nil, errors.New(file.Name + ": this is Numaflow's own YAML already, and render takes the short form")
	}
	r := renderer{Options: options, file: file, form: p, mounts: &mounts}
	result, rendering, err := r.render(true)
	if obstacle := obstacleToPacks(p, rendering.pipelines); obstacle != nil {
		if result, rendering, err = r.render(false); err == nil {
			result.Notes = append(result.Notes, *obstacle)
		}
	}
	if err != nil {
		return nil, err
	}
	result.Absent, findings = distinct(findings), rendering.findings
	findings = slices.DeleteFunc(findings, func(f pipeline.Finding) bool { return f.OnlyHere })
	for i := range findings {
		findings[i].At = p.At // its own lines are those of the rendering
		if v := p.Vertex(findings[i].Vertex); v != nil {
			findings[i].At = v.At
		}
	}
	result.Notes = pipeline.Sorted(distinct(append(result.Notes, findings...)))
	return result, pipeline.Join(findings, func(f pipeline.Finding) bool { return !f.OnlyOnCluster || f.Undeployable })
}

type renderer struct {
	Options
	file   pipeline.File
	form   *pipeline.Pipeline
	mounts *pipeline.Mounts
}

// parsed is a rendering as validate sees it.
type parsed struct {
	pipelines []*pipeline.Pipeline
	findings  []pipeline.Finding
}

func (r renderer) render(packs bool) (*Result, parsed, error) {
	compiled, err := r.form.Short.Compile(short.Target{Needs: r.form.Needs, Shape: r.Shape, Packs: packs})
	if err != nil {
		return nil, parsed{}, pipeline.Join(pipeline.Sorted(pipeline.ShortFindings(err)), nil)
	}
	compiled.Resources[0].HeadComment = y.Comment(r.Comment)
	result := &Result{YAML: []byte(y.Encode(compiled.Resources...))}
	for _, note := range compiled.Notes {
		result.Notes = append(result.Notes, pipeline.Finding{At: note.At, Message: note.Message})
	}
	pipelines, findings := pipeline.Parse([]pipeline.File{{Name: r.file.Name, Text: result.YAML}}, pipeline.Options{Catalog: r.Catalog, Mounts: r.mounts})
	return result, parsed{pipelines, findings}, nil
}

// obstacleToPacks returns a note on the first vertex that gets packs and needs single events, or nil.
func obstacleToPacks(form *pipeline.Pipeline, rendered []*pipeline.Pipeline) *pipeline.Finding {
	for _, p := range rendered {
		for _, v := range p.Vertices {
			if obstacle := p.ObstacleToPacks(v); obstacle != "" && p.PackEvents(v) > 1 {
				return &pipeline.Finding{At: form.At, Message: short.WithoutPacks(v.Name, obstacle)}
			}
		}
	}
	return nil
}

// distinct keeps one of the findings that say the same of one line, as each vertex does of a line under env.
func distinct(findings []pipeline.Finding) (kept []pipeline.Finding) {
	for _, finding := range findings {
		if !slices.ContainsFunc(kept, func(f pipeline.Finding) bool { return f.At == finding.At && f.Message == finding.Message }) {
			kept = append(kept, finding)
		}
	}
	return kept
}
