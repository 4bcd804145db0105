package script

import "reflect"

// Each visits the nodes of one type in a syntax tree, inner ones first. Neither gojq nor goja has a walker of its own.
func Each[Node any](tree any, visit func(*Node)) {
	walk(reflect.ValueOf(tree), visit)
}

func walk[Node any](v reflect.Value, visit func(*Node)) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		walk(v.Elem(), visit)
		if node, ok := reflect.TypeAssert[*Node](v); ok && node != nil {
			visit(node)
		}
	case reflect.Struct:
		for about, field := range v.Fields() {
			if about.IsExported() {
				walk(field, visit)
			}
		}
	case reflect.Slice:
		for _, element := range v.Seq2() {
			walk(element, visit)
		}
	}
}
