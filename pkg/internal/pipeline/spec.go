package pipeline

import (
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// These structs mirror Numaflow's resources as far as we check or run them. The "also" tag
// lists the further keys that the schema allows there, so that any other is known for a typo.

// Unchecked is a part of a resource of which only the presence matters here.
type Unchecked struct{}

type resource[Spec any] struct {
	_        struct{} `also:"apiVersion,kind,status"`
	At       config.Position
	Metadata struct {
		_         struct{} `also:"*"`
		Name      string   `yaml:"name"`
		Namespace string   `yaml:"namespace"`
	} `yaml:"metadata"`
	Spec Spec `yaml:"spec"`
}

type pipelineSpec struct {
	_          struct{}    `also:"interStepBuffer,interStepBufferServiceName,lifecycle"`
	Templates  templates   `yaml:"templates"`
	Vertices   []*Vertex   `yaml:"vertices"`
	Edges      []*Edge     `yaml:"edges"`
	Limits     Limits      `yaml:"limits"`
	Ordered    *ordered    `yaml:"ordered"`
	SideInputs []sideInput `yaml:"sideInputs"`
	Watermark  Watermark   `yaml:"watermark"`
}

type templates struct {
	_      struct{} `also:"daemon,job,sideInputsManager"`
	Vertex struct {
		_             struct{}       `also:"*"`
		Container     addedContainer `yaml:"containerTemplate"`
		InitContainer addedContainer `yaml:"initContainerTemplate"`
	} `yaml:"vertex"`
}

// Watermark says how a pipeline's sources say how far event time has come.
type Watermark struct {
	Disabled   bool          `yaml:"disabled"`
	MaxDelay   time.Duration `yaml:"maxDelay"`
	IdleSource *idleSource   `yaml:"idleSource"`
}

type monoVertexSpec struct {
	_ struct{} `also:"daemonTemplate,lifecycle,replicas"`
	Workload
	Bypass Bypass `yaml:"bypass"`
}

// Bypass lets a MonoVertex's messages skip ahead to one of its sinks.
type Bypass struct {
	At        config.Position
	Sink      *Conditions `yaml:"sink"`
	Fallback  *Conditions `yaml:"fallback"`
	OnSuccess *Conditions `yaml:"onSuccess"`
}

// Vertex is a vertex of a Pipeline, or the source, udf or sink of a MonoVertex.
type Vertex struct {
	_ struct{} `also:"sideInputsContainerTemplate"`
	Workload
	Name       string   `yaml:"name"`
	Partitions *int     `yaml:"partitions"`
	Ordered    *ordered `yaml:"ordered"`
	SideInputs []string `yaml:"sideInputs"`
}

// Workload is what a vertex and a MonoVertex have in common.
type Workload struct {
	_                     struct{} `also:"affinity,automountServiceAccountToken,dnsConfig,dnsPolicy,imagePullSecrets,metadata,nodeSelector,priority,priorityClassName,resourceClaims,runtimeClassName,securityContext,serviceAccountName,tolerations"`
	At                    config.Position
	Source                *Source          `yaml:"source"`
	UDF                   *UDF             `yaml:"udf"`
	Sink                  *Sink            `yaml:"sink"`
	Limits                Limits           `yaml:"limits"`
	Scale                 scale            `yaml:"scale"`
	Volumes               []volume         `yaml:"volumes"`
	Sidecars              []addedContainer `yaml:"sidecars"`
	InitContainers        []addedContainer `yaml:"initContainers"`
	ContainerTemplate     addedContainer   `yaml:"containerTemplate"`
	InitContainerTemplate addedContainer   `yaml:"initContainerTemplate"`
	UpdateStrategy        struct {
		At            config.Position
		Type          string `yaml:"type"`
		RollingUpdate struct {
			MaxUnavailable intOrString `yaml:"maxUnavailable"`
		} `yaml:"rollingUpdate"`
	} `yaml:"updateStrategy"`
}

// Limits are a vertex's batch and buffer sizes. Zero means the default.
type Limits struct {
	_                struct{}      `also:"concurrency,rateLimit"`
	ReadBatchSize    uint          `yaml:"readBatchSize"`
	ReadTimeout      time.Duration `yaml:"readTimeout"`
	BufferMaxLength  uint          `yaml:"bufferMaxLength"`
	BufferUsageLimit uint          `yaml:"bufferUsageLimit"`
}

// Source is where a vertex reads from.
type Source struct {
	At          config.Position
	UDSource    *Holder      `yaml:"udsource"`
	Generator   *Generator   `yaml:"generator"`
	HTTP        *HTTP        `yaml:"http"`
	Kafka       *KafkaSource `yaml:"kafka"`
	NATS        *Unchecked   `yaml:"nats"`
	JetStream   *Unchecked   `yaml:"jetstream"`
	Pulsar      *Unchecked   `yaml:"pulsar"`
	Serving     *Unchecked   `yaml:"serving"`
	SQS         *sqs         `yaml:"sqs"`
	Transformer *Holder      `yaml:"transformer"`
}

// Generator is Numaflow's built-in source of made-up messages.
type Generator struct {
	At        config.Position
	RPU       *uint         `yaml:"rpu"`
	Duration  time.Duration `yaml:"duration"`
	MsgSize   uint          `yaml:"msgSize"`
	KeyCount  uint          `yaml:"keyCount"`
	Value     *int64        `yaml:"value"`
	ValueBlob string        `yaml:"valueBlob"`
	Jitter    time.Duration `yaml:"jitter"`
}

// HTTP is Numaflow's built-in source of posted messages.
type HTTP struct {
	_    struct{} `also:"ports,service"`
	Auth struct {
		Token *KeyRef `yaml:"token"`
	} `yaml:"auth"`
	// Token is the resolved bearer token, if there is one.
	Token string
}

// UDF is a map, or with GroupBy a reduce.
type UDF struct {
	Holder
	GroupBy *groupBy `yaml:"groupBy"`
}

// Sink is where a vertex writes to.
type Sink struct {
	Destination
	Fallback      *Destination  `yaml:"fallback"`
	OnSuccess     *Destination  `yaml:"onSuccess"`
	RetryStrategy RetryStrategy `yaml:"retryStrategy"`
}

// Destination is a primary, fallback or onSuccess sink.
type Destination struct {
	At        config.Position
	UDSink    *Holder    `yaml:"udsink"`
	Log       *Unchecked `yaml:"log"`
	Blackhole *Unchecked `yaml:"blackhole"`
	Kafka     *KafkaSink `yaml:"kafka"`
	Pulsar    *Unchecked `yaml:"pulsar"`
	Serve     *Unchecked `yaml:"serve"`
	SQS       *sqs       `yaml:"sqs"`
}

// RetryStrategy says what is done with the messages that a sink fails on.
type RetryStrategy struct {
	At        config.Position
	OnFailure string `yaml:"onFailure" oneof:"retry,fallback,drop"`
	Backoff   struct {
		Interval time.Duration `yaml:"interval"`
		Cap      time.Duration `yaml:"cap"`
		Steps    *uint         `yaml:"steps"`
		Factor   *float64      `yaml:"factor"`
		Jitter   float64       `yaml:"jitter"`
	} `yaml:"backoff"`
}

// Holder is a place for a user's container.
type Holder struct {
	At        config.Position
	Container *Container `yaml:"container"`
}

// Edge leads from one vertex to another.
type Edge struct {
	At         config.Position
	From       string      `yaml:"from"`
	To         string      `yaml:"to"`
	Conditions *Conditions `yaml:"conditions"`
	OnFull     string      `yaml:"onFull" oneof:"retryUntilSuccess,discardLatest"`
}

// Conditions choose messages by their tags.
type Conditions struct {
	At   config.Position
	Tags struct {
		Operator string   `yaml:"operator" oneof:"or,and,not"`
		Values   []string `yaml:"values"`
	} `yaml:"tags"`
}

type volume struct {
	_         struct{}        `also:"*"`
	Name      string          `yaml:"name"`
	EmptyDir  *Unchecked      `yaml:"emptyDir"`
	Ephemeral *Unchecked      `yaml:"ephemeral"`
	ConfigMap *configMapFiles `yaml:"configMap"`
	Projected struct {
		_       struct{} `also:"defaultMode"`
		Sources []struct {
			_         struct{}        `also:"*"`
			ConfigMap *configMapFiles `yaml:"configMap"`
		} `yaml:"sources"`
	} `yaml:"projected"`
}

type configMapFiles struct {
	_     struct{} `also:"defaultMode,optional"`
	Name  string   `yaml:"name"`
	Items []struct {
		_    struct{} `also:"mode"`
		Key  string   `yaml:"key"`
		Path string   `yaml:"path"`
	} `yaml:"items"`
}

type volumeMount struct {
	_        struct{} `also:"*"`
	At       config.Position
	Name     string `yaml:"name"`
	Path     string `yaml:"mountPath"`
	SubPath  string `yaml:"subPath"`
	ReadOnly bool   `yaml:"readOnly"`
}

type intOrString string

type ordered struct {
	Enabled bool `yaml:"enabled"`
}

// addedContainer is a container that holds no node, or the template of one of Numaflow's.
type addedContainer struct {
	_            struct{} `also:"*"`
	At           config.Position
	Name         string        `yaml:"name"`
	Resources    resources     `yaml:"resources"`
	VolumeMounts []volumeMount `yaml:"volumeMounts"`
}

type scale struct {
	_        struct{} `also:"lookbackSeconds,replicasPerScale,replicasPerScaleDown,replicasPerScaleUp,scaleDownCooldownSeconds,scaleUpCooldownSeconds,targetBufferAvailability,targetProcessingSeconds,zeroReplicaSleepSeconds"`
	At       config.Position
	Disabled bool  `yaml:"disabled"`
	Min      *uint `yaml:"min"`
	Max      *uint `yaml:"max"`
	Cron     *struct {
		Timezone  string `yaml:"timezone"`
		Schedules []struct {
			At    config.Position
			Start string `yaml:"start"`
			End   string `yaml:"end"`
			Min   *uint  `yaml:"min"`
			Max   *uint  `yaml:"max"`
		} `yaml:"schedules"`
	} `yaml:"cron"`
}

type groupBy struct {
	At              config.Position
	Keyed           bool          `yaml:"keyed"`
	AllowedLateness time.Duration `yaml:"allowedLateness"`
	Window          struct {
		Fixed *struct {
			Length    time.Duration `yaml:"length"`
			Streaming bool          `yaml:"streaming"`
		} `yaml:"fixed"`
		Sliding *struct {
			Length    time.Duration `yaml:"length"`
			Slide     time.Duration `yaml:"slide"`
			Streaming bool          `yaml:"streaming"`
		} `yaml:"sliding"`
		Session     *timeoutWindow `yaml:"session"`
		Accumulator *timeoutWindow `yaml:"accumulator"`
	} `yaml:"window"`
	Storage struct {
		EmptyDir              *Unchecked `yaml:"emptyDir"`
		NoStore               *Unchecked `yaml:"no_store"`
		PersistentVolumeClaim *Unchecked `yaml:"persistentVolumeClaim"`
	} `yaml:"storage"`
}

type timeoutWindow struct {
	Timeout time.Duration `yaml:"timeout"`
}

type idleSource struct {
	At              config.Position
	Threshold       time.Duration `yaml:"threshold"`
	IncrementBy     time.Duration `yaml:"incrementBy"`
	StepInterval    time.Duration `yaml:"stepInterval"`
	InitSourceDelay time.Duration `yaml:"initSourceDelay"`
}

type sideInput struct {
	_         struct{} `also:"volumes"`
	At        config.Position
	Name      string     `yaml:"name"`
	Container *Container `yaml:"container"`
	Trigger   struct {
		Schedule string `yaml:"schedule"`
		Timezone string `yaml:"timezone"`
	} `yaml:"trigger"`
}

type sqs struct {
	_          struct{} `also:"*"`
	At         config.Position
	Region     string `yaml:"awsRegion"`
	Queue      string `yaml:"queueName"`
	Account    string `yaml:"queueOwnerAWSAccountID"`
	AssumeRole *struct {
		_   struct{} `also:"*"`
		ARN string   `yaml:"roleArn"`
	} `yaml:"assumeRole"`
}

type bufferServiceSpec struct {
	_         struct{} `also:"*"`
	JetStream struct {
		_        struct{} `also:"*"`
		Version  string   `yaml:"version"`
		Replicas *int     `yaml:"replicas"`
	} `yaml:"jetstream"`
}
