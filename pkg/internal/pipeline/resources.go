package pipeline

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
)

// resources are a container's requests and limits. Numaflow's schema takes any key there, and the pod is then refused.
type resources struct {
	_        struct{} `also:"claims"`
	At       config.Position
	Requests map[string]intOrString `yaml:"requests"`
	Limits   map[string]intOrString `yaml:"limits"`
}

var (
	resourceNames = []string{"cpu", "memory", "ephemeral-storage"}
	quantity      = regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)(?:([eE][-+]?\d+)|(|[numkMGTPE]|[KMGTPE]i))$`)
)

// parseQuantity reads Kubernetes' amounts, such as 500m and 512Mi.
func parseQuantity(text string) (amount float64, ok bool) {
	groups := quantity.FindStringSubmatch(text)
	if groups == nil {
		return 0, false
	}
	amount, err := strconv.ParseFloat(groups[1]+groups[2], 64)
	if prefix, isBinary := strings.CutSuffix(groups[3], "i"); isBinary {
		amount *= math.Pow(1024, float64(strings.Index(" KMGTPE", prefix)))
	} else if prefix != "" {
		amount *= math.Pow(1000, float64(strings.Index("num kMGTPE", prefix)-3))
	}
	return amount, err == nil
}

func (c resources) check(r report) {
	requests, limits := c.amounts(r, c.Requests), c.amounts(r, c.Limits)
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		const rounding = 1 + 1e-12
		if limit, isLimited := limits[name]; isLimited && requests[name] > limit*rounding {
			r.refuseOnCluster(c.At, "the request of %s for %s is above its limit of %s", c.Requests[name], name, c.Limits[name])
		}
	}
}

func (c resources) amounts(r report, written map[string]intOrString) map[string]float64 {
	amounts := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		isKnown := slices.Contains(resourceNames, name) || strings.HasPrefix(name, "hugepages-") || strings.Contains(name, "/")
		text := string(written[name])
		amount, ok := parseQuantity(text)
		switch {
		case !isKnown:
			r.refuseOnCluster(c.At, "there is no resource %q%s", name, cmp.Or(config.Suggest(name, resourceNames), "; there are: "+strings.Join(resourceNames, ", ")))
		case !ok:
			r.refuseOnCluster(c.At, "%s: %q is not an amount such as 512Mi, 1G, 2 or 500m", name, text)
		case name != "cpu" && strings.HasSuffix(text, "m"):
			r.refuseOnCluster(c.At, "%s: %s means thousandths of a byte; mebibytes are written Mi", name, text)
		case name == "memory" && 0 < amount && amount < 1<<20:
			r.refuseOnCluster(c.At, "memory: %s is less than a mebibyte; those are written Mi", text)
		default:
			amounts[name] = amount
		}
	}
	return amounts
}
