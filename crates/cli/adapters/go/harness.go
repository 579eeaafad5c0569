// An adapter for ctopt. Edit prepare, then run: ctopt check --inputs KIND -- go run adapter.go
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

OPERATION

func main() {
	runtime.LockOSThread()
	debug.SetGCPercent(-1) // The collector runs below, outside the timed call.
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<20)
	for count := 1; lines.Scan(); count++ {
		var fields [][]byte
		for _, text := range strings.Split(lines.Text(), " ") {
			field, err := hex.DecodeString(text)
			if err != nil {
				log.Fatal(err)
			}
			fields = append(fields, field)
		}
		operation := prepare(fields)
		start := time.Now()
		result := operation()
		elapsed := time.Since(start)
		fmt.Printf("%d %x\n", elapsed.Nanoseconds(), result)
		if count%256 == 0 {
			runtime.GC()
		}
	}
}
