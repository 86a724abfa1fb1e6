// The twin of step.go: a thread for each lane. Atomic counters hand out rows and places in the pool, in an order
// that the output does not depend on.
#include "state.cuh"

constexpr int32_t going = 0, stalled = 7, leftImage = 12, noDirection = 14, tooLong = 15;  // as env.Cause
constexpr int32_t maxKept = 1 << 24;
constexpr uint32_t excluded = 1u << 31;

__device__ int64_t increment(int64_t& counter) { return atomicAdd(reinterpret_cast<unsigned long long*>(&counter), 1ull); }

__device__ float3 negated(float3 v) { return {-v.x, -v.y, -v.z}; }

__device__ void confirm(Lane& l) { l.firmSteps = l.steps, l.firmLengthMM = l.lengthMM, l.firmMarks = l.marks; }

// The fields x, y and z of a float3 here hold the voxel axes z, y and x.
struct Stepper {
  const Grid& grid;
  Counts& counts;
  Row* rows;
  Entry* pool;
  int64_t poolSize;
  const Region* regions;
  const uint32_t* bits;
  int regionCount;
  uint32_t wanted;
  bool retracts;

  __device__ uint32_t marksAt(float3 p) const {
    uint32_t marks = 0;
    for (int i = 0; i < regionCount; i++) {
      const Region& g = regions[i];
      int64_t at = 0;
      bool inside = true;
      for (int axis = 0; axis < 3 && inside; axis++) {
        const float* a = g.toVoxel[axis];
        const float x = a[0] * p.x + a[1] * p.y + a[2] * p.z + a[3];
        if ((inside = x >= 0 && x < g.shape[axis])) at = at * g.shape[axis] + int(x);
      }
      at += g.first;
      if (inside && bits[at >> 5] >> (at & 31) & 1) marks |= g.mark;
    }
    return marks;
  }

  __device__ bool within(int axis, float x) const { return x >= -0.5f && double(x) < grid.shape[axis] - 0.5; }

  __device__ double distanceMM(float3 p, float3 q) const {
    const double z = p.x - q.x, y = p.y - q.y, x = p.z - q.z;
    const double a = grid.along(0, z, y, x), b = grid.along(1, z, y, x), c = grid.along(2, z, y, x);
    return sqrt(a * a + b * b + c * c);
  }

  __device__ int32_t move(Lane& l, float3 point, float3 heading, bool tentative) {
    if (!within(0, point.x) || !within(1, point.y) || !within(2, point.z)) return leftImage;
    const double stepMM = distanceMM(point, l.point);
    if (stepMM == 0) return stalled;
    if (l.lengthMM + stepMM > grid.maxMM || l.kept == maxKept) return tooLong;
    if ((l.half | l.steps) == 0) l.back = negated(heading);
    if (retracts) confirm(l);
    l.point = point;
    l.heading = heading;
    l.lengthMM += stepMM;
    l.steps++;
    l.kept++;
    l.marks |= marksAt(point);
    if (!tentative && !retracts) confirm(l);
    offer(l.row, l.steps * (1 - 2 * l.half), point);
    return going;
  }

  __device__ void offer(int32_t row, int32_t place, float3 point) {
    if (counts.replay && rows[row].outputPlace(place, counts.window, poolSize) < 0) return;
    const int64_t at = increment(counts.pooled);
    if (at < poolSize) pool[at] = {row, place, point};
  }

  __device__ void endHalf(Lane& l, int32_t stop) {
    Row& r = rows[l.row];
    if (retracts && stop != noDirection) confirm(l);
    if (!counts.replay) {
      r.steps[l.half] = l.firmSteps;
      r.stops[l.half] = stop;
    }
    l.kept -= l.steps - l.firmSteps;
    l.steps = l.firmSteps = 0;
    l.lengthMM = l.firmLengthMM;
    l.marks = l.firmMarks;
    const bool dropped = stop == tooLong && grid.keepLong == 0, barred = l.marks & excluded;
    if (l.half == 0 && !dropped && !barred && grid.oneWay == 0) {
      l.half = 1;
      l.point = r.seed;
      l.heading = l.back;
      return;
    }
    l.active = 0;
    increment(counts.finished);
    if (counts.replay) return;
    const bool isShort = !dropped && grid.oneWay == 0 && (l.kept == 0 || l.lengthMM < grid.minMM);
    const bool rejected = barred || (!isShort && !dropped && l.marks != wanted);
    if (rejected) {
      increment(counts.rejected);
    } else if (isShort) {
      increment(counts.tooShort);
    } else if (r.stops[0] == tooLong || stop == tooLong) {
      increment(counts.tooLong);
    }
    if (!isShort && !dropped && !rejected) r.size = l.kept + 1;
  }

  __device__ void refill(Lane& l) {
    // This read spares the idle lanes at the end of a chunk their atomics. Were it not volatile, it would race with them.
    while (static_cast<volatile int64_t&>(counts.next) < counts.rows) {
      const int64_t i = increment(counts.next);
      if (i >= counts.rows) return;
      const Row& r = rows[i];
      if (!counts.replay || (r.size > 0 && r.offset + r.size > counts.window && r.offset < counts.window + poolSize)) {
        l = Lane{r.index, r.key, 0, 0, r.seed, r.direction, negated(r.direction), 1, int32_t(i), r.branch};
        l.marks = l.firmMarks = marksAt(r.seed);
        offer(i, 0, r.seed);
        return;
      }
      increment(counts.finished);
    }
  }
};

// points, headings, stops, tentative: (count). tentative may be null.
extern "C" __global__ void lanes_step(Counts* counts, Row* rows, Lane* lanes, Entry* pool, const float3* points,
                                      const float3* headings, const int32_t* stops, const bool* tentative,
                                      const Grid* grid, int64_t count, int64_t poolSize, const Region* regions,
                                      const uint32_t* bits, int regionCount, uint32_t wanted, bool retracts) {
  Stepper s{*grid, *counts, rows, pool, poolSize, regions, bits, regionCount, wanted, retracts};
  threadPerItem(count, [&](int64_t i) {
    Lane l = lanes[i];
    if (l.active) {
      int32_t stop = stops[i];
      if (stop == going) stop = s.move(l, points[i], headings[i], tentative && tentative[i]);
      if (stop != going || l.firmMarks & excluded) s.endHalf(l, stop);
    }
    if (!l.active) s.refill(l);
    lanes[i] = l;
  });
}
