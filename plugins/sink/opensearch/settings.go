package opensearch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

type settings struct {
	Index      event.Template `desc:"The index, alias or data stream, such as web-%{+yyyy.MM.dd}. The default is logstash-%{+yyyy.MM.dd}, with ecs- before it under ECS."`
	Action     event.Template `desc:"What to do with each event: index, create, update or delete. The default is index, or create for a data stream."`
	DocumentID event.Template `desc:"The document's id. The default is the event's id."`
	UseEventID bool           `default:"true" desc:"With false and no DOCUMENT_ID, the server chooses each id, so an event that comes again is stored again."`
	Routing    event.Template `desc:"The value that chooses the document's shard."`
	Pipeline   event.Template `desc:"The ingest pipeline. An empty text is none."`
	opensearch.Connection

	Version         event.Template `desc:"The document's version, a whole number. The server keeps the document with the highest."`
	VersionType     string         `oneof:"external,external_gt,external_gte" desc:"Whether VERSION must be higher than the stored one, or with external_gte at least as high."`
	DocAsUpsert     bool           `default:"false" desc:"Whether an update of a missing document stores the event."`
	Upsert          event.Template `desc:"The JSON object that an update of a missing document stores."`
	Script          string         `desc:"The script that an update runs, in place of merging the event into the document."`
	ScriptType      string         `default:"inline" oneof:"inline,indexed" desc:"Whether SCRIPT is the script itself or the id of a stored one."`
	ScriptLang      string         `default:"painless" desc:"The language of an inline script."`
	ScriptVarName   string         `default:"event" desc:"The name under which the script finds the event in params."`
	ScriptedUpsert  bool           `default:"false" desc:"Whether the script also runs for a missing document, which starts empty."`
	RetryOnConflict int            `default:"1" min:"0" desc:"How often the server itself repeats an update that met another one."`

	DataStream            string `default:"auto" oneof:"auto,true,false" desc:"Whether to write to the data stream TYPE-DATASET-NAMESPACE. With auto, only the elasticsearch sink does, and only under ECS when no option names an index."`
	DataStreamType        string `default:"logs" oneof:"logs,metrics,synthetics,traces" desc:"The data stream's type."`
	DataStreamDataset     string `default:"generic" desc:"Its dataset."`
	DataStreamNamespace   string `default:"default" desc:"Its namespace."`
	DataStreamAutoRouting bool   `default:"true" desc:"Whether the fields of an event's data_stream object override DATA_STREAM_TYPE, DATA_STREAM_DATASET and DATA_STREAM_NAMESPACE."`
	DataStreamSyncFields  bool   `default:"true" desc:"Whether the type, dataset and namespace are written into the event's data_stream object."`

	ManageTemplate    bool   `default:"true" desc:"Whether an index template is installed before the first event."`
	Template          string `file:"true" desc:"A JSON file with that template, in place of the built-in one."`
	TemplateName      string `desc:"Its name. The default is logstash, or ecs-logstash under ECS."`
	TemplateOverwrite bool   `default:"false" desc:"Whether a template of that name is replaced."`
	TemplateAPI       string `default:"auto" oneof:"auto,legacy,composable" desc:"Whether the template is installed with the _template or the _index_template API. With auto, its content decides."`

	TargetBulkBytes int                 `default:"9437184" min:"1" desc:"The size up to which a request is filled, before compression."`
	DropErrorTypes  config.List[string] `desc:"Errors of the server, such as document_missing_exception, whose events are dropped and not rejected."`
	node.ECS
}

// elasticSettings has what only Elasticsearch has, and its plugin's other default.
type elasticSettings struct {
	settings
	HTTPCompression bool `default:"true" desc:"Whether a request's body is compressed with gzip."`
	lifecycle
}

const defaultDate = "-%{+yyyy.MM.dd}"

var actions = []string{"index", "create", "update", "delete"}

func (s *settings) usesDataStream() bool {
	return s.DataStream == "true"
}

// complete fills in the defaults that depend on other settings.
func (s *settings) complete(prefix string, setup *node.Setup) {
	index, action := prefix+defaultDate, "index"
	if s.usesDataStream() {
		index, action = s.DataStreamType+"-"+s.DataStreamDataset+"-"+s.DataStreamNamespace, "create"
	}
	if s.Index.String() == "" {
		s.Index, _ = event.ParseTemplate(index) // check refuses a dataset that is no name
	}
	if !setup.Given("ACTION") {
		s.Action, _ = event.ParseTemplate(action)
	}
}

// check refuses the options that would have no effect, and those that the server would refuse for every event.
func (s *settings) check(setup *node.Setup) error {
	var errs []error
	refuse := func(isWrong bool, why string, options ...string) {
		for _, option := range options {
			if isWrong && setup.Given(option) {
				errs = append(errs, config.Wrongf(option, "%s", why))
			}
		}
	}
	action := s.Action.String()
	refuse(s.Action.IsConstant() && !slices.Contains(actions, action), fmt.Sprintf("must be index, create, update or delete, not %q", action), "ACTION")
	refuse((action == "update" || action == "delete") && !setup.Given("DOCUMENT_ID"), "needs DOCUMENT_ID", "ACTION")
	refuse(s.DocumentID.IsConstant() && action != "update", "holds no field, so all events would be one document; write %{id}", "DOCUMENT_ID")
	refuse(s.Action.IsConstant() && action != "update", "is used only when ACTION is update", "UPSERT", "SCRIPT")
	refuse(s.DocAsUpsert || s.ScriptedUpsert, "cannot go with DOC_AS_UPSERT or SCRIPTED_UPSERT", "UPSERT")
	refuse(s.ScriptedUpsert && s.Script == "", "needs SCRIPT", "SCRIPTED_UPSERT")
	refuse(strings.Contains(s.Script, "%{"), "takes no %{field}, since an event's text would run as code; read it as params."+s.ScriptVarName+".field", "SCRIPT")
	refuse(action == "create" || action == "update", "is used only when ACTION is index or delete", "VERSION")
	refuse(s.VersionType == "", "needs VERSION_TYPE", "VERSION")
	refuse(s.Version.String() == "", "needs VERSION", "VERSION_TYPE")
	refuse(s.usesDataStream(), "cannot go with DATA_STREAM; for a data stream of another name, set only INDEX and ACTION=create", "INDEX")
	refuse(s.usesDataStream() && action != "create", "must be create for a data stream", "ACTION")
	refuse(!s.usesDataStream(), "needs DATA_STREAM=true",
		"DATA_STREAM_TYPE", "DATA_STREAM_DATASET", "DATA_STREAM_NAMESPACE", "DATA_STREAM_AUTO_ROUTING", "DATA_STREAM_SYNC_FIELDS")
	refuse(!s.ManageTemplate, "needs MANAGE_TEMPLATE", "TEMPLATE")
	if name := s.Index.String(); s.usesDataStream() {
		errs = append(errs, config.Wrong("DATA_STREAM", checkName(cmp.Or(name, "%{"), false)))
	} else if s.Index.IsConstant() && !strings.HasPrefix(name, "<") { // the user's own date math is the server's to read
		errs = append(errs, config.Wrong("INDEX", checkName(name, true)))
	}
	return errors.Join(errs...)
}
