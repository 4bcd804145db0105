package chain

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/node"
)

// entries are the keys of one step.
type entries = config.Map[string, config.Block]

// readSteps makes a list of steps, whose positions start with prefix, and names every wrong one.
func readSteps(setup *node.Setup, list config.Block, prefix string) (sequence, error) {
	blocks, err := config.As[config.List[config.Block]](list)
	if err != nil {
		return nil, err
	}
	steps, errs := make(sequence, len(blocks)), make([]error, len(blocks))
	for i, block := range blocks {
		steps[i], errs[i] = readStep(setup, block, prefix+strconv.Itoa(i+1))
	}
	return steps, errors.Join(errs...)
}

func readStep(setup *node.Setup, block config.Block, position string) (*node.Step, error) {
	keys, err := config.As[entries](block)
	if err != nil || !block.IsMap() || len(keys) == 0 {
		return nil, attribute(position, "", errors.New("write a filter's name and its options, such as mutate: {strip: message} or drop: {}"))
	}
	if isBranch(keys) {
		return readBranch(setup, keys, position)
	}
	if len(keys) > 1 {
		return nil, explainSurplus(setup.Catalog, keys, position)
	}
	definition, err := setup.Catalog.Find(node.KindFilter, keys[0].Key)
	if err != nil {
		return nil, attribute(position, "", err)
	}
	step, err := setup.NewStep(definition, keys[0].Value, position+"-"+definition.Name)
	return step, attribute(position, definition.Name, err)
}

// isBranch tells `if: text` from the if filter, which has a map of options.
func isBranch(keys entries) bool {
	return slices.ContainsFunc(keys, func(entry config.Pair[string, config.Block]) bool {
		return entry.Key == "if" && !entry.Value.IsMap() && !entry.Value.IsNull()
	})
}

func explainSurplus(catalog node.Catalog, keys entries, position string) error {
	var filters, options []string
	for _, entry := range keys {
		if _, err := catalog.Find(node.KindFilter, entry.Key); err == nil {
			filters = append(filters, entry.Key)
		} else {
			options = append(options, entry.Key)
		}
	}
	name := keys[0].Key
	if len(filters) > 0 {
		name = filters[0]
	}
	// Some of mutate's options are filters too, so a filter with no options of its own decides.
	if len(filters) > 1 && !keys[0].Value.IsNull() {
		return attribute(position, "", fmt.Errorf("has the filters %s: start each step with its own dash", strings.Join(filters, " and ")))
	}
	beside := slices.DeleteFunc(append(filters, options...), func(key string) bool { return key == name })
	return attribute(position, name, fmt.Errorf("%s must be indented below %s, not stand beside it", strings.Join(beside, ", "), name))
}

func readBranch(setup *node.Setup, keys entries, position string) (*node.Step, error) {
	b := branch{tracer: setup.Tracer}
	var own, nested []error
	seen := map[string]bool{}
	for _, entry := range keys {
		var err error
		switch key := entry.Key; {
		case seen[key]:
			own = append(own, fmt.Errorf("%s is given twice", key))
		case key == "if":
			own = append(own, b.readCondition(setup, entry.Value))
		case key != "then" && key != "else":
			own = append(own, fmt.Errorf("%s cannot stand beside if, which takes only then and else", key))
		case entry.Value.IsNull():
			own = append(own, fmt.Errorf("%s has no steps: indent them below it", key))
		case key == "then":
			b.then, err = readSteps(setup, entry.Value, position+".then.")
		default:
			b.otherwise, err = readSteps(setup, entry.Value, position+".else.")
		}
		nested, seen[entry.Key] = append(nested, err), true
	}
	if !seen["then"] {
		own = append(own, errors.New("then is required; to drop what does not match, write if: {condition: …}"))
	}
	// As a step of its own, a branch gets the failure rules and metrics that filters have.
	definition := node.DefineFilter(node.Info{Name: "if", WholePayload: true}, func(_ struct{}, own *node.Setup) (node.Filter, error) {
		own.Traits.Steps, own.Traits.KeepsNothing = slices.Concat(b.then, b.otherwise), true
		return &b, nil
	})
	step, err := setup.NewStep(definition, config.Block{}, position+"-if")
	return step, errors.Join(attribute(position, "if", errors.Join(own...)), errors.Join(nested...), err)
}

func (b *branch) readCondition(setup *node.Setup, block config.Block) error {
	text, err := config.As[string](block)
	b.written = text
	if err == nil {
		text, err = setup.Variables().Expand(text)
	}
	if err == nil {
		b.condition, err = condition.Parse(text)
	}
	return err
}

// attribute puts the step before each of err's parts.
func attribute(position, name string, err error) error {
	parts := config.Split(err)
	for i, part := range parts {
		parts[i] = &config.StepProblem{Position: position, Filter: name, Err: part}
	}
	return errors.Join(parts...)
}
