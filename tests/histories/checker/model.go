package main

import (
	"encoding/json"

	"github.com/anishathalye/porcupine"
)

// Row has the number in each column. Zero stands for no cell, so a history never writes it.
type Row [3]int64

type Cell struct {
	Column int   `json:"column"`
	Value  int64 `json:"value"`
}

// Call is a get if it changes nothing. If its check holds, its changes apply in the order of these fields.
type Call struct {
	Check     *Cell  `json:"check,omitempty"`
	Delete    []int  `json:"delete,omitempty"`
	Put       []Cell `json:"put,omitempty"`
	Increment *Cell  `json:"increment,omitempty"`
}

// Answer has the row of a get, whether a check held, or the total after an increment.
type Answer struct {
	Row   *Row   `json:"row,omitempty"`
	Held  *bool  `json:"held,omitempty"`
	Total *int64 `json:"total,omitempty"`
}

// apply returns the row after the call, and whether the call can have had this answer. A nil answer is unknown.
func apply(row Row, call Call, answer *Answer) (Row, bool) {
	held := call.Check == nil || row[call.Check.Column] == call.Check.Value
	if held {
		for _, column := range call.Delete {
			row[column] = 0
		}
		for _, cell := range call.Put {
			row[cell.Column] = cell.Value
		}
		if call.Increment != nil {
			row[call.Increment.Column] += call.Increment.Value
		}
	}
	switch {
	case answer == nil:
		return row, true
	case call.Check != nil:
		return row, *answer.Held == held
	case call.Increment != nil:
		return row, *answer.Total == row[call.Increment.Column]
	case call.Delete == nil && call.Put == nil:
		return row, *answer.Row == row
	}
	return row, true
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var rowModel = porcupine.Model{
	Init: func() any { return Row{} },
	Step: func(row, call, answer any) (bool, any) {
		next, possible := apply(row.(Row), call.(Call), answer.(*Answer))
		return possible, next
	},
	DescribeOperation: func(call, answer any) string { return asJSON(call) + " → " + asJSON(answer) },
}
