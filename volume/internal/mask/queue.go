package mask

// A queue is a binary heap of voxels, the earliest first. It avoids container/heap's allocation per entry.
type queue []entry

type entry struct {
	time float32
	at   int
}

func (q *queue) push(time float32, at int) {
	h := append(*q, entry{})
	i := len(h) - 1
	for ; i > 0 && h[(i-1)/2].time > time; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i], *q = entry{time, at}, h
}

func (q *queue) pop() (time float32, at int) {
	h := *q
	n := len(h) - 1
	top, last := h[0], h[n]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h[child+1].time < h[child].time {
			child++
		}
		if last.time <= h[child].time {
			break
		}
		h[i] = h[child]
	}
	h[i], *q = last, h[:n]
	return top.time, top.at
}
