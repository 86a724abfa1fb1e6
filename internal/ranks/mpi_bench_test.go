//go:build mpi

package ranks

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/memory"
)

// BenchmarkExchanges sets the rate of a group's exchanges beside that of the transport, polled without rest. Rank 1 comes
// late to each, so that rank 0 is asleep; the time counts from then. Read rank 1's line:
//
//	go test -c -tags mpi -o bin/ranks.test ./internal/ranks
//	mpirun -n 2 --tag-output bin/ranks.test -test.run '^$' -test.bench Exchanges -test.benchtime 1x
func BenchmarkExchanges(b *testing.B) {
	const rounds, late, spareTag = 30, 30 * time.Millisecond, 32767
	data := make([]float32, 4<<20)
	bytes := memory.As[byte](data)
	poll := func(r Request) (err error) {
		for done := false; !done && err == nil; {
			done, err = r()
		}
		return err
	}
	require.NoError(b, Launched(func(g *Group) error {
		if g.Size() != 2 {
			b.Skip("it needs two ranks")
		}
		exchanges := []struct {
			unit   string
			byRank [2]func() error
		}{
			{"sum-MB/s", [2]func() error{func() error { return Sum(g, data) }, func() error { return Sum(g, data) }}},
			{"bare-sum-MB/s", [2]func() error{
				func() error { return poll(g.transport.Sum(bytes, 4)) }, func() error { return poll(g.transport.Sum(bytes, 4)) },
			}},
			{"send-MB/s", [2]func() error{
				func() error { return Receive(g.Channel(1, 0), &data) }, func() error { return Send(g.Channel(0, 0), data) },
			}},
			{"bare-send-MB/s", [2]func() error{
				func() error { return poll(g.transport.Receive(1, spareTag, bytes)) }, func() error { return poll(g.transport.Send(0, spareTag, bytes)) },
			}},
		}
		spent := make([]time.Duration, len(exchanges))
		for range rounds {
			for i, e := range exchanges {
				time.Sleep(late * time.Duration(g.Rank()))
				begun := time.Now()
				if err := e.byRank[g.Rank()](); err != nil {
					return err
				}
				spent[i] += time.Since(begun)
			}
		}
		for i, e := range exchanges {
			b.ReportMetric(rounds*float64(len(bytes))/1e6/spent[i].Seconds(), e.unit)
		}
		return nil
	}))
}
