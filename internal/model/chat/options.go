package chat

import (
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"
)

// Options are a request's rarer settings, in the words of /chat/completions. They
// are sent as they are, for the endpoint to take or refuse.
type Options struct {
	TopP             *float64        `json:"top_p,omitempty"`
	PresencePenalty  *float64        `json:"presence_penalty,omitempty"`
	FrequencyPenalty *float64        `json:"frequency_penalty,omitempty"`
	Seed             *int64          `json:"seed,omitempty"`
	Stop             []string        `json:"stop,omitempty"`
	ResponseFormat   json.RawMessage `json:"response_format,omitempty"`
	ToolChoice       json.RawMessage `json:"tool_choice,omitempty"`
}

// HasSchema reports whether ResponseFormat holds the reply to a schema.
func (o Options) HasSchema() bool {
	return gjson.GetBytes(o.ResponseFormat, "type").Str == "json_schema"
}

func (o Options) addTo(body fields) error {
	data, err := json.Marshal(o)
	maps.Copy(body, fieldsOf(gjson.ParseBytes(data)))
	return err
}

// flattened lifts the members of an object's member into it, as /responses wants them.
func flattened(object json.RawMessage, member string) json.RawMessage {
	inner := gjson.GetBytes(object, member)
	if !inner.IsObject() {
		return object
	}
	all := fieldsOf(gjson.ParseBytes(object))
	delete(all, member)
	maps.Copy(all, fieldsOf(inner))
	return encode(all)
}
