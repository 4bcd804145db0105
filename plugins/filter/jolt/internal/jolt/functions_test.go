package jolt_test

import (
	"fmt"
	"testing"
)

func TestFunctions(t *testing.T) {
	const none = `"no value"`
	for _, c := range []struct{ call, value, want string }{
		{"noop", `1`, none},
		{"isPresent", `null`, `null`},
		{"isPresent(@(1,absent))", `1`, none},
		{"notNull", `null`, none},
		{"notNull()", `false`, `false`},
		{"isNull", `null`, `null`},
		{"isNull", `0`, none},
		{"toUpper", `["straße é",1,null]`, `["STRAßE É",1,null]`},
		{"toLower", "\"A\xffÉ\"", `"a\\xFFé"`},
		{"toLower", `1`, none},
		{"trim", `"\t a b\r\n"`, `"a b"`},
		{"toString", `[1.10,true,null,{"a":[1]}]`, `["1.10","true","null","{\"a\":[1]}"]`},
		{"toString", `null`, none},
		{"toBoolean", `["TRUE","false","yes",1,true]`, `[true,false,"yes",1,true]`},
		{"concat(@0, ' (a, b) ', 007, TRUE, word, @(1,absent))", `1.50`, `"1.50 (a, b) 7trueword"`},
		{"concat", `"one"`, none},
		{"join('-', @0)", `[null,"a","",2,null]`, `"a-2"`},
		{"join", `["+","a","b"]`, `"a+b"`},
		{"join(1, @0)", `["a"]`, none},
		{"split(',', @0)", `",a,,b,,"`, `["","a","","b"]`},
		{"split(',', @0)", `""`, `[""]`},
		{"split('', @0)", `"aé"`, `["a","é"]`},
		{`split('\s*;\s*', @0)`, `["a ; b",1]`, `[["a","b"],1]`},
		{"split('(?=[A-Z])', @0)", `"OneTwo"`, `["One","Two"]`},
		{"split", `["[0-9]","a1b"]`, `["a","b"]`},
		{"substring(@0, 1, 3)", `"é😀üx"`, `"😀ü"`},
		{"substring(@0, 1, 3)", `"éü"`, none},
		{"substring(@0, 1, 1)", `"abc"`, none},
		{"leftPad(@0, 3, '0')", `"é"`, `"00é"`},
		{"rightPad(@0, 3, '·')", `"a"`, `"a··"`},
		{"rightPad(@0, 1, '.')", `"abc"`, `"abc"`},
		{"leftPad(@0, 501, '0')", `"a"`, none},
		{"toInteger", `[-2.9,"1e3"," 007 ","1,000","0x10",true,"98765432109876543210"]`, `[-2,1000,7,"1,000","0x10",true,98765432109876543210]`},
		{"toLong", `"abc"`, none},
		{"toDouble", `[2,"1.10",".5","NaN"]`, `[2.0,1.10,0.5,"NaN"]`},
		{"abs", `[-1.10,"-3",4,"x"]`, `[1.10,3,4,"x"]`},
		{"min", `[1,"0.50",0.9,null]`, `0.50`},
		{"max", `[9007199254740992,9007199254740993,"x"]`, `9007199254740993`},
		{"max", `["x"]`, none},
		{"min", `3`, `3`},
		{"avg", `[1,"2","x"]`, `1.5`},
		{"avg", `["x"]`, none},
		{"intSum", `[2147483647,1.9,"-0",null]`, `2147483648`},
		{"longSum", `[]`, none},
		{"doubleSum(@0, 2)", `1`, `3.0`},
		{"intSubtract(@0, -2)", `1`, `3`},
		{"longSubtract", `[1,2,3]`, none},
		{"doubleSubtract(@0, 2.5)", `10`, `7.5`},
		{"divide(@0, 4)", `"1"`, `0.25`},
		{"divide(@0, 0)", `1`, none},
		{"divideAndRound(2, @0, 8)", `-1`, `-0.13`},
		{"divideAndRound(0, @0)", `[-1,3]`, `0.0`},
		{"divideAndRound(9999999999, @0)", `[1,4]`, `0.25`},
		{"size", `"é😀"`, `2`},
		{"size", `[]`, `0`},
		{"size", `{"a":1}`, `1`},
		{"size", `12`, none},
		{"firstElement", `[null,1]`, `null`},
		{"lastElement(1, @0)", `2`, `2`},
		{"elementAt(1, @0)", `["a","b"]`, `"b"`},
		{"elementAt(-1, @0)", `["a","b"]`, none},
		{"toList", `{}`, `[{}]`},
		{"toList(@0, , 'a')", `1`, `[1,null,"a"]`},
		{"sort", `[10,9.50,-1e1]`, `[-1e1,9.50,10]`},
		{"sort", `["b","10","9"]`, `["10","9","b"]`},
		{"sort", `[1,"a"]`, none},
		{"squashNulls", `{"a":null,"b":[null]}`, `{"b":[null]}`},
		{"recursivelySquashNulls", `[null,{"a":null,"b":[null,0]}]`, `[{"b":[0]}]`},
		{"squashDuplicates", `[1,"1",1,{"b":1,"a":2},{"a":2,"b":1}]`, `[1,"1",{"b":1,"a":2}]`},
	} {
		spec := fmt.Sprintf(`{"operation": "modify-overwrite", "spec": {"v": [%q, %s]}}`, "="+c.call, none)
		got, err := apply(t, compile(t, spec, `{}`), `{"v":`+c.value+`}`)
		if want := `{"v":` + c.want + `}`; got != want || err != nil {
			t.Errorf("=%s on %s gives %s (%v), want %s", c.call, c.value, got, err, want)
		}
	}
}
