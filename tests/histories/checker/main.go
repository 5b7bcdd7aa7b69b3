// Checks that a history of calls on rows is linearizable. It reads one JSON Record a line from standard input.
//
// It names each row whose calls have no order, draws them in ROW.html in the working directory, and exits with 1.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

// A search can take exponential time. One that is given up proves nothing, so it fails too.
const searchLimit = 2 * time.Minute

type Record struct {
	Client int
	Row    string
	Call   Call
	Answer *Answer
	Start  int64
	End    int64
}

func readRows(input io.Reader) (map[string][]porcupine.Operation, error) {
	rows := map[string][]porcupine.Operation{}
	decoder := json.NewDecoder(input)
	decoder.DisallowUnknownFields()
	for {
		var record Record
		if err := decoder.Decode(&record); err == io.EOF {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		// A call without an answer may take effect at any later time. After all the others is as good as never.
		if record.Answer == nil {
			record.End = math.MaxInt64
		}
		rows[record.Row] = append(rows[record.Row], porcupine.Operation{
			ClientId: record.Client, Input: record.Call, Output: record.Answer, Call: record.Start, Return: record.End,
		})
	}
}

func check(input io.Reader) error {
	rows, err := readRows(input)
	if err != nil {
		return err
	}
	failures := 0
	for name, calls := range rows {
		result := porcupine.CheckOperationsTimeout(rowModel, calls, searchLimit)
		if result == porcupine.Ok {
			continue
		}
		failures++
		fmt.Printf("%s: %s\n", name, result)
		_, attempts := porcupine.CheckOperationsVerbose(rowModel, calls, searchLimit)
		if err := porcupine.VisualizePath(rowModel, attempts, name+".html"); err != nil {
			return err
		}
	}
	if failures > 0 {
		return fmt.Errorf("found no order for %d of %d rows", failures, len(rows))
	}
	return nil
}

func main() {
	if err := check(os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
